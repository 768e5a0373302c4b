"""The figure of a result or a comparison."""

from collections.abc import Sequence
from typing import Any

lazy from matplotlib.figure import Figure

from tabrl import views
from tabrl.agents import Option
from tabrl.training.report import typical_maps, world_title
from tabrl.training.result import Result
from tabrl.training.settings import shared_options
from tabrl.training.summary import Summary
from tabrl.words import number

UNTITLED = ("runs", "episodes", "steps", "grade_every", "seed")  # the curves show these, or they matter little


def plot(
    results: Sequence[Result], summary: Summary, figure: Figure | None, smooth: int | None = None, maps: bool = True
) -> Figure:
    first, curves = results[0], return_curves(results, summary, smooth)
    if first.settings.grade_every and first.setup.about.predicts:
        curves = graded_curves(results)
    elif all(result.settings.grade_every for result in results):
        curves["beside"] = graded_curves(results)
    panels = typical_maps(results, summary) if maps else {}
    return views.draw_training(panels, title=_title(results), figure=figure, **curves)


def references(summary: Summary) -> dict[str, float]:
    """The levels that curves of return are shown against."""
    optimum = {} if summary.best_score is None else {"optimum": summary.best_score}
    return optimum | {
        f"best ε-greedy policy (ε {number(best.epsilon)})": best.score for best in summary.best_epsilon_greedy
    }


def return_curves(results: Sequence[Result], summary: Summary, smooth: int | None = None) -> dict[str, Any]:
    """The arguments of `views.draw_curves` for the return while learning."""
    return {
        "curves": {result.label: result.returns for result in results},
        "references": references(summary),
        "window": None if smooth is None else Option(at_least=1).read("smooth", smooth, int),
    }


def graded_curves(results: Sequence[Result]) -> dict[str, Any]:
    """Likewise for the exact regret or, in prediction, the error."""
    first = results[0]
    return {
        "curves": {result.label: result.error_curve for result in results},
        "references": {"exact": 0.0},
        "x": max((result.checkpoints for result in results), key=len),
        "xlabel": first.settings.unit.removesuffix("s"),
        "ylabel": "RMS error" if first.setup.about.predicts else "regret",
        "window": 1,
        "whole": True,
    }


def _title(results: Sequence[Result]) -> str:
    """The world, and the settings that all the agents share."""
    shared = shared_options(result.settings for result in results)
    told = [f"{name} {value}" for name, value in shared.items() if name not in UNTITLED and value is not False]
    return f"{world_title(results[0].world)}: {', '.join(told)}".removesuffix(": ")
