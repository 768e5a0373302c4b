"""tabrl doctor."""

from pathlib import Path
from typing import Annotated

import typer

import tabrl
from tabrl.cli.options import WORLD_HELP, Json, Map, Plot, Sets, check_outputs, load_world
from tabrl.cli.output import answer, save_plot
from tabrl.errors import InputError

FILE_HELP = "A result from `tabrl train --save`, or a Q table: .npy, .npz, .csv, .json or .pkl."


def doctor(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=FILE_HELP)],
    world: Annotated[
        str | None, typer.Option("--world", metavar="WORLD", help=f"A table's world. {WORLD_HELP}")
    ] = None,
    sets: Sets = None,
    map_file: Map = None,
    gamma: Annotated[float | None, typer.Option(help="A table's discount; the world's own by default.")] = None,
    actions: Annotated[
        str | None, typer.Option(metavar="LIST", help="The order of a table's columns, as in up,down,left,right.")
    ] = None,
    agent: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own rule, to test advice with.")] = None,
    seconds: Annotated[float, typer.Option(help="Time to spend on testing advice; 0 tests none.")] = 5,
    plot: Plot = None,
    as_json: Json = False,
) -> int:
    """Say why a result or a Q table falls short, and test the advice. The exit status is 1 if there is a fault."""
    check_outputs(plot, inputs=[file, world, map_file, agent])
    if world is None and (sets or map_file):
        raise InputError("--set and --map change the world of a table. Name it with --world.")
    model = load_world(world, sets, map_file) if world else None
    diagnosis = tabrl.doctor(file, model, gamma=gamma, actions=actions, agent=agent, seconds=seconds)
    answer(diagnosis, as_json)
    if plot:
        save_plot(diagnosis, plot)
    return int(not diagnosis.healthy)
