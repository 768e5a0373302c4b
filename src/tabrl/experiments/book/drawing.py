"""Running the scripts, and reporting on them."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text
lazy import matplotlib
lazy from matplotlib.figure import Figure

from tabrl import views
from tabrl.errors import located
from tabrl.experiments.book.checks import Check
from tabrl.experiments.book.contents import Script, find_scripts
from tabrl.experiments.book.index import Index
from tabrl.experiments.book.page import Page
from tabrl.files import PathLike
from tabrl.model.checks import whole
from tabrl.views import colours
lazy from tabrl.training.attending import progress_bar
lazy from tabrl.training.engine import worker_count

STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={[*colours.SERIES, colours.INK, '#8c564b', '#7145a3', '#8a8f00']})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.xmargin": 0.01,
    "figure.constrained_layout.h_pad": 0.09,
    "figure.constrained_layout.w_pad": 0.09,
    "legend.fontsize": 9,
    "legend.edgecolor": "none",
    "lines.linewidth": 1.4,
}


@dataclass(frozen=True)
class Plate:
    """What came of one script."""

    script: Script
    file: Path | None  # its picture, unless it failed
    checks: list[Check]
    notes: list[str]
    error: str | None
    quick: bool
    seed: int
    seconds: float

    @property
    def holds(self) -> bool:
        return not self.error and all(check.holds for check in self.checks)

    @property
    def verdict(self) -> str:
        held = sum(check.holds for check in self.checks)
        return "It could not be drawn" if self.error else f"{held} of {len(self.checks)} checks hold"

    def to_dict(self) -> dict[str, Any]:
        told = {name: value for name, value in asdict(self).items() if name not in ("script", "file")}
        file = self.file and str(self.file)
        return {"id": self.script.id, "title": self.script.title, "file": file, "holds": self.holds, **told}


@dataclass(frozen=True)
class Book:
    figures: list[Plate]
    index: Path

    @property
    def holds(self) -> bool:
        return all(plate.holds for plate in self.figures)

    def to_dict(self) -> dict[str, Any]:
        return {"holds": self.holds, "index": str(self.index), "figures": [plate.to_dict() for plate in self.figures]}

    def __rich__(self) -> Group:
        """One figure is told in full. Of several, only what went wrong is."""
        first, alone = self.figures[0], len(self.figures) == 1
        held = (
            f"{sum(plate.holds for plate in self.figures)} of {len(self.figures)} figures match their reference values"
        )
        table = Table("", "check", "measured", "expected", box=None, pad_edge=False)
        for plate in self.figures:
            for check in (check for check in plate.checks if alone or not check.holds):
                mark = Text("ok", "green") if check.holds else Text("OFF", "bold red")
                what = check.what if alone else f"{plate.script.id}: {check.what}"
                table.add_row(mark, *map(Text, (what, check.measured, check.expected)))
        return Group(
            Text(f"{first.script.title}. {first.verdict}." if alone else f"{held}.", "bold"),
            *([table] if table.rows else []),
            *(Text(plate.error, "red") for plate in self.figures if plate.error),
            *(Text(f"Note: {note}") for note in first.notes if alone),
            Text(f"Open {self.index}"),
        )

    def __str__(self) -> str:
        return views.plain_text(self)


def draw_book(
    *figures: object,
    out: PathLike = "book",
    quick: bool = False,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
    on_figure: Callable[[Plate], None] = lambda plate: None,
) -> Book:
    """Draw and check Sutton & Barto's figures, and write `index.html` beside them in the folder `out`.

    figures: ids such as "6.3" or "example-6.6", chapters such as "6", or your own scripts; all by default.
    quick: use about a tenth of the book's runs, with tolerances widened to match.
    on_figure: called as each is finished.
    """
    scripts, seed, workers = find_scripts(figures), whole("seed", seed, 0, 10**15), worker_count(workers)
    index, plates = Index(Path(out)), []
    for number, script in enumerate(scripts, 1):
        with progress_bar(f"Drawing {script.id} ({number} of {len(scripts)})", progress) as report:
            report(0)
            plate = _draw(script, index.folder, quick=quick, seed=seed, workers=workers, report=report)
        index.add(plate.to_dict() | {"description": script.description, "sources": script.sources})
        plates.append(plate)
        on_figure(plate)
    return Book(plates, index.page)


def _draw(script: Script, folder: Path, **options: Any) -> Plate:
    file, problem, began = folder / f"{script.id}.png", None, time.perf_counter()
    with matplotlib.rc_context(STYLE):
        page = Page(Figure(layout="constrained"), **options)
        try:
            page.figure.suptitle(script.title, fontweight="bold", parse_math=False)
            script.load().draw(page)
            views.save_figure(page.figure, file)
        except Exception as error:  # one script's failure must not cost the others
            problem = located(error, script.path)
    seconds = round(time.perf_counter() - began, 2)
    return Plate(script, None if problem else file, page.checks, page.notes, problem, page.quick, page.seed, seconds)
