"""Figure 6.5 (Example 6.7): maximization bias.

Going left leads to ten noisy bets that all lose on average. The best of ten estimates looks like a win to Q-learning.
"""

import numpy as np

import tabrl
from tabrl.experiments.book import Page

LEFT = 0
# The percentage of left moves in episodes 21-30, 91-100 and 291-300, and its tolerances
EXPECTED = {"q-learning": ([93.03, 48.94, 12.03], [0.58, 2, 1.1]), "double-q": ([23.46, 9.31, 6.86], [1.5, 0.87, 0.62])}


def draw(page: Page) -> None:
    sample, ax = page.sample(10_000, reference_runs=40_000), page.axes()
    for agent, (expected, within) in EXPECTED.items():
        result = tabrl.train("maximization-bias", agent, alpha=0.1, epsilon=0.1, episodes=300, **sample.options)
        left = 100 * (result.first_actions == LEFT).mean(axis=0)
        ax.plot(np.arange(1, 301), left, label=agent)
        measured = [left[end - 10 : end].mean() for end in (30, 100, 300)]
        sample.check(f"{agent}: % left in episodes 21-30, 91-100 and 291-300", measured, expected, within)
    ax.axhline(5, color="black", linestyle="--", linewidth=1, label="best with ε = 0.1")
    ax.set(xlabel="episode", ylabel="% left from A", ylim=(0, 100))
    ax.legend()
    page.note("The book does not say how many bets there are. Here there are ten.")
