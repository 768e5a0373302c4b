"""Figure 2.6: a parameter study of the bandit algorithms.

Each point is the mean reward over 1,000 steps. Every method has a best setting, with worse ones on both sides.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.testbed import gradient_bandit, pull_arms

# For each method: its parameter, the first power of two to try, and its other options
METHODS: dict[str, tuple[str, int, dict[str, Any]]] = {
    "ε-greedy (ε)": ("epsilon", -7, {"alpha": "1/n"}),
    "gradient bandit (α)": ("rate", -5, {"agent": gradient_bandit}),
    "UCB (c)": ("ucb", -4, {"alpha": "1/n"}),
    "optimistic greedy, α = 0.1 (Q₀)": ("initial", -2, {"alpha": 0.1, "epsilon": 0}),
}
EXPECTED = {
    "epsilon": [1.190, 1.248, 1.305, 1.325, 1.287, 1.106],
    "rate": [1.092, 1.276, 1.367, 1.399, 1.379, 1.265, 1.126, 0.926],
    "ucb": [1.416, 1.422, 1.425, 1.476, 1.469, 1.402, 1.166],
    "initial": [1.318, 1.395, 1.463, 1.408, 1.331],
}


def draw(page: Page) -> None:
    sample, ax = page.sample(2000, reference_runs=4000), page.axes()
    for method, (parameter, first, options) in page.each(METHODS.items()):
        powers = first + np.arange(len(EXPECTED[parameter]))
        rewards = [pull_arms(sample, **options, **{parameter: 2.0**power}).reward.mean() for power in powers]
        ax.plot(powers, rewards, "o-", label=method)
        sample.check(f"{method}: reward at each setting", rewards, EXPECTED[parameter], within=0.07)
    ax.set_xticks(range(-7, 3), [str(Fraction(2) ** power) for power in range(-7, 3)])
    ax.set(xlabel="ε, α, c or Q₀", ylabel="average reward over the first 1,000 steps", xlim=(-7.3, 2.3))
    ax.legend(loc="lower center")
