"""The ways to show and keep results, which one result and a comparison share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from rich.console import Group, RenderableType
lazy from rich.text import Text

from tabrl import views
from tabrl.files import PathLike
from tabrl.model.arrays import Floats
from tabrl.worlds import World
lazy from tabrl.training.export import write_curves
lazy from tabrl.training.plots import graded_curves, plot, return_curves
lazy from tabrl.training.report import notebook_report, report
lazy from tabrl.training.result import Result
lazy from tabrl.training.storage import save
lazy from tabrl.training.summary import Summary, summarise


class Shown:
    @property
    def results(self) -> list[Result]:
        raise NotImplementedError

    @cached_property
    def summary(self) -> Summary:
        """The figures of the report."""
        return summarise(self.results)

    def to_dict(self) -> dict[str, Any]:
        return self.summary.to_dict()

    def plot(self, figure: Figure | None = None, *, smooth: int | None = None, maps: bool = True) -> Figure:
        """The learning curves, above the value and policy maps of a typical run unless `maps` is false.

        Returns are averaged over `smooth` episodes: a fiftieth of them by default, and 1 for no smoothing.
        """
        return plot(self.results, self.summary, figure, smooth, maps)

    def plot_returns(self, ax: Axes | None = None, *, smooth: int | None = None) -> Axes:
        """The return while learning, alone."""
        return views.draw_curves(ax=ax, **return_curves(self.results, self.summary, smooth))

    def plot_regret(self, ax: Axes | None = None) -> Axes:
        """The exact regret (in prediction, the error) at each checkpoint of `grade_every`."""
        return views.draw_curves(ax=ax, **graded_curves(self.results))

    def save(self, path: PathLike) -> None:
        """Write one .npz file, which `tabrl.load` reads."""
        save(self.results, path)

    def to_csv(self, path: PathLike) -> None:
        """Write the curves, with a row for each episode of each run."""
        write_curves(self.results, path)

    def __rich__(self) -> RenderableType:
        return report(self.results, self.summary)

    def __str__(self) -> str:
        return views.plain_text(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """In a notebook: the report, with its maps as pictures."""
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
        return Group(Text(f"{self.label}, run {self.run}", "bold"), views.q_table(self.world, self.q))

    def __repr__(self) -> str:
        return views.plain_text(self)
