"""The figure of a result or a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tabrl import views
from tabrl.training.report import typical_maps
from tabrl.training.result import Result
from tabrl.training.summary import Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot(results: Sequence[Result], summary: Summary, figure: Figure | None) -> Figure:
    first = results[0]
    if first.setup.about.predicts and first.settings.grade_every:
        curves = _graded_curves(results)
    else:
        curves = {"curves": {result.label: result.returns for result in results}, "references": references(summary)}
    return views.draw_training(typical_maps(results, summary), title=summary.world, figure=figure, **curves)


def plot_graded(results: Sequence[Result], ax: Axes | None) -> Axes:
    return views.draw_curves(ax=ax, **_graded_curves(results))


def references(summary: Summary) -> dict[str, float]:
    """The levels that curves of return are shown against."""
    optimum = {} if summary.best_score is None else {"optimum": summary.best_score}
    return optimum | {
        f"best ε-greedy policy (ε {best.epsilon:.4g})": best.score for best in summary.best_epsilon_greedy
    }


def _graded_curves(results: Sequence[Result]) -> dict[str, Any]:
    first = results[0]
    return {
        "curves": {result.label: result.error_curve for result in results},
        "references": {"exact": 0.0},
        "x": max((result.checkpoints for result in results), key=len),
        "xlabel": first.settings.unit,
        "ylabel": "RMS error" if first.setup.about.predicts else "regret",
        "window": 1,
    }
