"""The ways to show and keep results, which one result and a comparison share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tabrl import views
from tabrl.files import PathLike
from tabrl.model.arrays import Floats
from tabrl.worlds import World

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from rich.console import RenderableType

    from tabrl.training.result import Result
    from tabrl.training.summary import Summary


class Shown:
    @property
    def results(self) -> list[Result]:
        raise NotImplementedError

    @cached_property
    def summary(self) -> Summary:
        """The figures of the report."""
        from tabrl.training.summary import summarise

        return summarise(self.results)

    def to_dict(self) -> dict[str, Any]:
        return self.summary.to_dict()

    def plot(self, figure: Figure | None = None, *, smooth: int | None = None, maps: bool = True) -> Figure:
        """The learning curves, above the value and policy maps of a typical run unless `maps` is false.

        Returns are averaged over `smooth` episodes: a fiftieth of them by default, and 1 for no smoothing.
        """
        from tabrl.training.plots import plot

        return plot(self.results, self.summary, figure, smooth, maps)

    def plot_returns(self, ax: Axes | None = None, *, smooth: int | None = None) -> Axes:
        """The return while learning, alone."""
        from tabrl.training.plots import return_curves

        return views.draw_curves(ax=ax, **return_curves(self.results, self.summary, smooth))

    def plot_regret(self, ax: Axes | None = None) -> Axes:
        """The exact regret (in prediction, the error) at each checkpoint of `grade_every`."""
        from tabrl.training.plots import graded_curves

        return views.draw_curves(ax=ax, **graded_curves(self.results))

    def save(self, path: PathLike) -> None:
        """Write one .npz file, which `tabrl.load` reads."""
        from tabrl.training.storage import save

        save(self.results, path)

    def to_csv(self, path: PathLike) -> None:
        """Write the curves, with a row for each episode of each run."""
        from tabrl.training.export import write_curves

        write_curves(self.results, path)

    def __rich__(self) -> RenderableType:
        from tabrl.training.report import report

        return report(self.results, self.summary)

    def __str__(self) -> str:
        return views.plain_text(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """In a notebook: the report, with its maps as pictures."""
        from tabrl.training.report import notebook_report

        return {"text/plain": str(self), "text/html": notebook_report(self.results, self.summary)}


@dataclass(frozen=True, eq=False)
class RunTable:
    """One run's Q table, to print."""

    world: World
    label: str
    run: int
    q: Floats

    def to_dict(self) -> dict[str, Any]:
        return {"run": self.run, "q": self.q.tolist()}

    def __rich__(self) -> RenderableType:
        from rich.console import Group
        from rich.text import Text

        return Group(Text(f"{self.label}, run {self.run}", "bold"), views.q_table(self.world, self.q))

    def __repr__(self) -> str:
        return views.plain_text(self)
