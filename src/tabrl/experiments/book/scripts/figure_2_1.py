"""Figure 2.1: one problem from the ten-armed testbed.

Each arm's mean is drawn from N(0, 1), and its rewards from N(mean, 1).
"""

import numpy as np

import tabrl
from tabrl.experiments.book import Page


def draw(page: Page) -> None:
    result = tabrl.train(tabrl.world("bandit", seed=page.seed), "random", episodes=20_000, **page.sample(1).options)
    rewards = [result.returns[result.first_actions == arm] for arm in range(10)]
    means = tabrl.solve(result.world).q[0]

    ax = page.axes()
    ax.violinplot(rewards, showextrema=False)
    ax.plot(np.arange(1, 11), means, "k_", markersize=24, label="true value")
    ax.axhline(0, color="grey", linestyle=":")
    ax.set(xlabel="arm", ylabel="reward", xticks=range(1, 11), xlim=(0.4, 10.6))
    ax.legend()

    problems = page.sample(2000)
    best = tabrl.solve(tabrl.world("bandit", problems=problems.runs, seed=page.seed)).values
    problems.check("The best arm's mean, over many problems", best.mean(), 1.538753, within=0.053)
