"""The study that chapters 7 and 12 repeat: how early error on the 19-state random walk depends on α."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import tabrl
from tabrl.experiments.book import Page

ALPHAS = sorted({0.005, 0.01, 0.02, 0.03, 0.04, 0.06, 0.08, *(twentieths / 20 for twentieths in range(2, 21))})
UNTRAINED_ERROR = 0.5477

type Reference = tuple[float, float, float]  # the best α, the error there, and its tolerance


def study(
    page: Page, agent: Any, option: str, references: Mapping[Any, Reference], **options: Any
) -> dict[float, dict[float, float]]:
    """Draw and check a curve for each value of an option. Returns the errors by that value, and then by α.

    One seed gives every setting the same walks.
    """
    world, sample = tabrl.world("random-walk", states=19, left=-1), page.sample(100, reference_runs=3000)
    options |= {"episodes": 10, "grade_every": 1, **sample.options}
    ax, errors = page.axes(), dict[float, dict[float, float]]()
    for value in page.each(references):
        label, (best_alpha, error, tolerance) = f"{option.replace('lam', 'λ')} = {value}", references[value]
        options[option] = value
        results = {alpha: tabrl.train(world, agent, alpha=alpha, **options) for alpha in ALPHAS}
        # A run that diverged has NaN for its error.
        errors[value] = {alpha: np.nan_to_num(each.error_curve.mean(), nan=np.inf) for alpha, each in results.items()}
        ax.plot([0, *ALPHAS], [UNTRAINED_ERROR, *errors[value].values()], label=label)
        sample.check(f"Error with {label} and α = {best_alpha}", errors[value][best_alpha], error, within=tolerance)
    ax.set(xlabel="α", ylabel="RMS error, averaged over the first 10 episodes", xlim=(0, 1), ylim=(0.23, 0.56))
    page.figure.legend(loc="outside right center")
    return errors
