"""tabrl worlds, and tabrl agents."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.table import Table

from tabrl.cli.options import WORLD_HELP, Json, Map, Sets, load_world
from tabrl.cli.output import answer, say
from tabrl.errors import InputError
lazy import tabrl.worlds
lazy from tabrl.agents import algorithms, find_algorithm
lazy from tabrl.planning import facts


def worlds(
    name: Annotated[str | None, typer.Argument(metavar="[WORLD]", help=WORLD_HELP)] = None,
    sets: Sets = None,
    map_file: Map = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the world to a file.")] = None,
    as_json: Json = False,
) -> None:
    """List the worlds, or give the facts of one."""
    if name is None:
        if sets or map_file or save:
            raise InputError("Name the world too, as in: tabrl worlds gridworld --set size=8.")
        entries = [{"name": e.name, "summary": e.summary, "options": e.options} for e in tabrl.worlds.catalogue()]
        answer(_listing(entries), as_json, {"worlds": entries})
        say("Gymnasium ids and files work too. For one world's facts: tabrl worlds NAME")
        return
    world = load_world(name, sets, map_file)
    if save:
        tabrl.worlds.save_world(world, save)
        say(f"Saved {save}")
    answer(facts(world), as_json)


def agents(
    name: Annotated[str | None, typer.Argument(metavar="[AGENT]", help="A name, or a .py file.")] = None,
    as_json: Json = False,
) -> None:
    """List the agents, or show the options and the source of one."""
    if name is None:
        entries = [algorithm.to_dict() for algorithm in algorithms().values()]
        answer(_listing(entries), as_json, {"agents": entries})
        say("A .py file with your own rule works too. For one agent's source: tabrl agents NAME")
        return
    algorithm = find_algorithm(name)
    answer(algorithm, as_json, {**algorithm.to_dict(), "source": algorithm.source})


def _listing(entries: Iterable[dict[str, Any]]) -> Table:
    table = Table("name", "what it is", "options", box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for entry in entries:
        table.add_row(entry["name"], entry["summary"], ", ".join(entry["options"]))
    return table
