"""What a script is given: somewhere to draw, to check its numbers and to leave notes."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tabrl.experiments.book import checks

if TYPE_CHECKING:  # a dataclass reads its annotations, which would set off a lazy import
    from matplotlib.figure import Figure

FEWEST_QUICK, MOST_QUICK = 10, 200


@dataclass
class Page:
    figure: Figure
    quick: bool = False
    seed: int = 0
    workers: int | None = None
    report: Callable[[float], None] = lambda fraction: None
    checks: list[checks.Check] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def axes(self, rows: int = 1, columns: int = 1, size: tuple[float, float] = (8, 4.8), **options: Any) -> Any:
        """Matplotlib's `subplots`, in a figure of this many inches."""
        self.figure.set_size_inches(size)
        return self.figure.subplots(rows, columns, **options)

    def sample(self, runs: int, reference_runs: float = math.inf, quick: int | None = None) -> Sample:
        """The book's number of runs, or about a tenth of it for a quick look.

        `reference_runs` is how many the expected values were measured on; they are exact by default.
        """
        fewer = quick or min(runs, max(FEWEST_QUICK, runs // 10), MOST_QUICK)
        return Sample(self, fewer if self.quick else runs, runs, reference_runs)

    def each[Item](self, items: Collection[Item]) -> Iterator[Item]:
        """Loop over the items, moving the progress bar."""
        for done, item in enumerate(items):
            self.report(done / len(items))
            yield item

    def check(self, what: str, measured: ArrayLike, expected: ArrayLike, within: ArrayLike = 0) -> None:
        self.checks.append(checks.near(what, measured, expected, within))

    def check_above(self, what: str, measured: float, limit: float) -> None:
        self.checks.append(checks.above(what, measured, limit))

    def note(self, text: str) -> None:
        """Say where the measurement differs from the book's words, or what the book leaves open."""
        self.notes.append(text)


@dataclass(frozen=True)
class Sample:
    """Some runs, whose mean can be held against a reference."""

    page: Page
    runs: int
    book_runs: int
    reference_runs: float

    @property
    def options(self) -> dict[str, Any]:
        """Keywords for `tabrl.train`."""
        return {"runs": self.runs, "seed": self.page.seed, "workers": self.page.workers, "progress": False}

    def check(self, what: str, measured: ArrayLike, expected: ArrayLike, within: ArrayLike) -> None:
        """`within` is four standard errors of the difference at the book's number of runs. With fewer, it widens."""
        widening = self._error(self.runs) / self._error(self.book_runs)
        self.page.check(what, measured, expected, widening * np.asarray(within))

    def check_share(self, what: str, measured: float, expected: float) -> None:
        """For the share of runs in which something happens: four standard errors, and half a run."""
        error = math.sqrt(expected * (1 - expected)) * self._error(self.runs)
        self.page.check(what, measured, expected, 4 * error + 0.5 / self.runs)

    def _error(self, runs: int) -> float:
        return math.sqrt(1 / runs + 1 / self.reference_runs)
