"""tabrl sweep."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

import tabrl
from tabrl.cli.app import INTERRUPTED
from tabrl.cli.options import Json, Map, Plot, Sets, check_outputs, split_arguments, with_training_options
from tabrl.cli.options import world_options as read_sets
from tabrl.cli.output import answer, save_plot, say
from tabrl.errors import InputError
from tabrl.words import literal
lazy from tabrl.training.settings import TABLES

WORDS_HELP = "A world, or several with commas between, and then the agents. Or just a TOML file that describes a sweep."
RANK_HELP = "return (online; the default), regret, or steps until the policy stays optimal. Predictors go by error."
OUT_HELP = "Keeps the work and the reports; one is named if you give none. The same command carries on from it."


@with_training_options
def sweep(
    words: Annotated[list[str], typer.Argument(metavar="WORLD AGENT...", help=WORDS_HELP)],
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help=OUT_HELP)] = None,
    rank_by: Annotated[str | None, typer.Option(metavar="WHAT", help=RANK_HELP)] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to do the work.")] = None,
    sets: Sets = None,
    map_file: Map = None,
    plot: Plot = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Try every combination of values, as in --alpha 0.1,0.5 or --set size=4,8, and rank them."""
    names, own = split_arguments(words)
    if len(names) < 2 and not "".join(names).lower().endswith(".toml"):
        raise InputError("sweep takes a world and some agents, or a TOML file: tabrl sweep cliff sarsa --alpha 0.1,0.5")
    check_outputs(plot, inputs=[*names, map_file])
    if strays := [name for name in names if isinstance(literal(name), int | float)]:
        raise InputError(f"{strays[0]} belongs to no option. Put commas between values, as in --alpha 0.1,0.5.")
    worlds = names[0] if len(names) == 1 else several(names[0])
    agents = [*several(name) for name in names[1:]]
    arguments: dict[str, Any] = {"workers": options.pop("workers", None), "rank_by": rank_by, "cluster": cluster}
    arguments |= {name: values(text if name in TABLES else unbracketed(text)) for name, text in (options | own).items()}
    arguments |= {"out": out or True, "world_options": read_sets(sets, map_file, values) or None}
    try:
        result = tabrl.sweep(worlds, *agents, **arguments)
    except KeyboardInterrupt:
        say("Stopped. What was finished is saved: run the same command to carry on.")
        raise typer.Exit(INTERRUPTED) from None
    answer(result, as_json)
    say(f"Wrote report.html, runs.csv and sweep.png in {result.folder}")
    if plot:
        save_plot(result, plot)


def several(names: str) -> list[str]:
    """Commas separate names, unless they are in a file's name or between an agent's own options."""
    whole = "=" in names or os.path.isfile(names)  # noqa: PTH113, as Path's raises on a long name
    return [names] if whole else between_commas(names)


def unbracketed(text: str) -> str:
    """Values may be written as a list, as they are in Python."""
    return text.strip().removeprefix("[").removesuffix("]")


def values(text: str) -> list[Any]:
    return [literal(part) for part in between_commas(text)]


def between_commas(text: str) -> list[str]:
    """Commas inside brackets belong to a value, such as [(1, 1), (2, 3)]."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]
