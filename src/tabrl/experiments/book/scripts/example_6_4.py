"""Example 6.4: you are the predictor.

Eight episodes: A, 0, B, 0 once; B, 1 six times; and B, 0 once. Batch Monte Carlo averages the returns seen from A.
Batch TD values A by where it leads.
"""

from collections import defaultdict

import numpy as np

import tabrl
from tabrl.experiments.book import Page

A, B = 0, 1
EPISODES = [[(A, 0), (B, 0)], *[[(B, 1)]] * 6, [(B, 0)]]  # each step is a state, and the reward for leaving it


def draw(page: Page) -> None:
    returns, outcomes = defaultdict(list), defaultdict(list)
    for episode in EPISODES:
        for time, (state, reward) in enumerate(episode):
            ends = time + 1 == len(episode)
            returns[state].append(sum(later for _, later in episode[time:]))
            outcomes[state].append((state if ends else episode[time + 1][0], reward, ends))
    model = {state: [[(1 / len(seen), *outcome) for outcome in seen]] for state, seen in outcomes.items()}
    td = tabrl.evaluate(tabrl.MDP.from_table(model), "random", gamma=1).values
    mc = [np.mean(returns[state]) for state in (A, B)]

    ax = page.axes(size=(6, 4))
    ax.bar_label(ax.bar([-0.2, 0.8], td, width=0.38, label="batch TD"))
    ax.bar_label(ax.bar([0.2, 1.2], mc, width=0.38, label="batch Monte Carlo"))
    ax.set(xticks=[A, B], xticklabels=["V(A)", "V(B)"], ylabel="estimated value", xlim=(-0.6, 1.6), ylim=(0, 1))
    ax.legend(ncols=2)

    page.check("Batch TD: V(A) and V(B)", td, [0.75, 0.75], within=1e-6)
    page.check("Batch Monte Carlo: V(A) and V(B)", mc, [0, 0.75], within=1e-6)
