"""Figure 5.4 (Example 5.5): importance sampling with infinite variance.

From the one state, right ends with 0; left comes back nine times in ten, and otherwise ends with 1. Ten runs flip a
coin to learn the value of always going left.
"""

import numpy as np

import tabrl
from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.stages import log_spaced, stages

LEFT, RIGHT = [(0.9, 0, 0, False), (0.1, 0, 1, True)], [(1.0, 0, 0, True)]


def draw(page: Page) -> None:
    world, episodes = tabrl.MDP.from_table([[LEFT, RIGHT]], gamma=1), log_spaced(decades=5, points=30)
    options = {"policy": [0], "behaviour": "random", **page.sample(10).options}

    def estimates(sampling: str) -> np.ndarray:
        results = stages(world, "off-policy-mc-prediction", episodes, sampling=sampling, **options)
        return np.array([result.values[:, 0] for result in results])

    ordinary, weighted = estimates("ordinary"), estimates("weighted")
    left, right = page.axes(1, 2, size=(10, 4.6), sharey=True, width_ratios=[2, 1])
    for ax, name, values in ((left, "ordinary", ordinary), (right, "weighted", weighted)):
        ax.semilogx(episodes, values, linewidth=1)
        ax.set(title=f"{name} importance sampling", xlabel="episodes")
    left.axhline(1, color="black", linestyle="--", linewidth=1)
    left.set(ylabel="estimated value", ylim=(-0.05, 3))

    page.check("The true value", tabrl.evaluate(world, [0]).start_value, 1, within=1e-6)
    page.check("Weighted: each estimate once an episode has gone left throughout", weighted[ordinary > 0].min(), 1)
    page.check("Weighted: each run's last estimate", weighted[-1], np.ones(10))
    page.note(
        f"The ordinary estimates end between {ordinary[-1].min():.2f} and {ordinary[-1].max():.2f}. They are not "
        "checked, as their variance is infinite. Nine runs in ten end between 0.65 and 1.37, and half below 0.77."
    )
