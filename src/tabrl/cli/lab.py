"""tabrl lab."""

from typing import Annotated

import typer


def lab(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="8765 if that is free, by default; 0 takes any free port.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
) -> None:
    """Step through, compare, paint and plan, on a page that only this computer can open."""
    from tabrl.lab.server import serve

    serve(port, browser)
