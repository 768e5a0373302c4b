"""tabrl lab."""

from typing import Annotated

import typer

from tabrl.cli.options import Map, Sets, world_options
lazy from tabrl.lab.server import serve
lazy from tabrl.lab.state.session import opening


def lab(
    world: Annotated[
        str, typer.Argument(metavar="[WORLD]", help="To open on: a name, a Gymnasium id, or a file.")
    ] = "cliff",
    agents: Annotated[
        list[str] | None, typer.Argument(metavar="[AGENT...]", help="Names, or your own rules' .py files.")
    ] = None,
    sets: Sets = None,
    map_file: Map = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="8765 if that is free, by default; 0 takes any free port.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Step through, compare, paint and plan, on a page that only this computer can open."""
    serve(opening(world, world_options(sets, map_file), agents or []), port, browser)
