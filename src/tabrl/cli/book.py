"""tabrl book."""

from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from tabrl.cli.options import TRAINING, Json
from tabrl.cli.output import answer, say
lazy from tabrl.experiments.book import Plate, draw_book, find_scripts

FIGURES_HELP = "Such as 6.3 or example-6.6, a chapter such as 6, or your own script. All by default."


def book(
    figures: Annotated[list[str] | None, typer.Argument(metavar="[FIGURE]...", help=FIGURES_HELP)] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the pictures and index.html.")] = Path(
        "book"
    ),
    listing: Annotated[bool, typer.Option("--list", help="List the figures, and draw nothing.")] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Use far fewer runs than the book does.")] = False,
    seed: Annotated[int, typer.Option(help="Another seed gives other runs.")] = 0,
    workers: Annotated[int | None, typer.Option(help=TRAINING["workers"])] = None,
    as_json: Json = False,
) -> None:
    """Draw Sutton & Barto's figures, and check their numbers."""
    if listing:
        entries = [
            {"id": each.id, "title": each.title, "script": str(each.path)} for each in find_scripts(figures or ())
        ]
        table = Table("id", "what it is", box=None, pad_edge=False)
        for entry in entries:
            table.add_row(entry["id"], entry["title"])
        answer(table, as_json, {"figures": entries})
        return

    def tell(plate: Plate) -> None:
        drew = f"Drew {plate.file} in {plate.seconds:.1f} s: {plate.verdict}"
        say(drew if plate.file else f"Could not draw {plate.script.id}")

    drawn = draw_book(*figures or (), out=out, quick=quick, seed=seed, workers=workers, on_figure=tell)
    answer(drawn, as_json)
    raise typer.Exit(0 if drawn.holds else 1)
