"""What a sweep gives back."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure
lazy from rich.console import RenderableType

from tabrl import views
from tabrl.errors import unknown
from tabrl.experiments.ranking import Ranking, Row
from tabrl.experiments.request import Request
from tabrl.files import PathLike
from tabrl.training.statistics import Difference, Measure, leader_against_rest
lazy from tabrl.experiments.export import write_runs
lazy from tabrl.experiments.page import figure_png, write_page
lazy from tabrl.experiments.plots import plot
lazy from tabrl.experiments.report import report


@dataclass(frozen=True, eq=False)
class Contest:
    """A ranking, and its finalists run again on fresh seeds. Luck helped to choose them, but not with these runs."""

    ranking: Ranking
    fresh: list[Row]  # the winner first; none if no setting could be trained

    @cached_property
    def differences(self) -> list[Difference]:
        figures = {row.setting.label: row.figures() for row in self.fresh}
        return leader_against_rest(self.fresh[0].measure, figures) if self.fresh else []

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.ranking.title,
            "winner": self.fresh[0].to_dict() if self.fresh else None,
            "rivals": [row.to_dict() for row in self.fresh[1:]],
            "differences": [asdict(each) for each in self.differences],
        }


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    request: Request
    measure: Measure
    contests: list[Contest]  # one for each world
    versions: dict[str, str]
    folder: Path | None

    @property
    def rows(self) -> list[Row]:
        """Every setting: world by world, best first."""
        return [*contest.ranking.rows for contest in self.contests]

    @property
    def winners(self) -> dict[str, Row]:
        """The best setting in each world, with its runs on fresh seeds."""
        return {contest.ranking.title: contest.fresh[0] for contest in self.contests if contest.fresh}

    def to_dict(self) -> dict[str, Any]:
        return {
            "rank_by": self.measure.name,
            "fresh": [contest.to_dict() for contest in self.contests],
            "settings": [*_entries(contest.ranking) for contest in self.contests],
            "versions": self.versions,
        }

    def plot(self, figure: Figure | None = None, world: str | None = None) -> Figure:
        """A sensitivity curve for each swept option, and a heat map where an agent has two.

        world: draw only this one, named as in `winners`.
        """
        rankings = {contest.ranking.title: contest.ranking for contest in self.contests}
        if world is not None and world not in rankings:
            raise unknown("world", world, rankings)
        return plot([rankings[world]] if world else list(rankings.values()), figure)

    def to_csv(self, path: PathLike) -> None:
        """Write a row for each run."""
        write_runs(self.rows, path)

    def to_html(self, path: PathLike) -> None:
        """Write a report that needs no other file, with the settings and versions that repeat the sweep."""
        write_page(self, figure_png(self), path)

    def __rich__(self) -> RenderableType:
        return report(self)

    def __str__(self) -> str:
        return views.plain_text(self)

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.rows):,} settings, by {self.measure.title}>"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": str(self)}


def _entries(ranking: Ranking) -> Iterator[dict[str, Any]]:
    for place, row in enumerate(ranking.rows, 1):
        difference = ranking.differences.get(row)
        yield row.to_dict() | {"rank": place, "against_first": asdict(difference) if difference else None}
