"""Figure 4.3 (Example 4.3): the gambler's problem.

The coin lands heads with chance 0.4, and the goal is 100. A value is the chance of getting there.
"""

import numpy as np

import tabrl
from tabrl.experiments.book import Page

CAPITALS = np.arange(1, 100)


def draw(page: Page) -> None:
    best, sweeps = tabrl.solve("gambler"), tabrl.solve("gambler", method="value-iteration", history=True).history
    above, below = page.axes(2, 1, size=(8, 7.4), sharex=True)
    for k in (1, 2, 3):
        above.plot(CAPITALS, sweeps[k].values[CAPITALS], linewidth=1, label=f"sweep {k}")
    above.plot(CAPITALS, best.values[CAPITALS], color="black", label="final values")
    above.set(ylabel="value")
    above.legend()
    ties = best.optimal_actions
    below.bar(CAPITALS, ties[CAPITALS].argmax(axis=1), label="the smallest optimal stake")
    below.plot(*ties.nonzero(), "k.", markersize=3, label="every optimal stake")
    below.set(xlabel="capital", ylabel="stake", xticks=[1, 25, 50, 75, 99])
    below.legend()

    tied = np.count_nonzero(ties[CAPITALS].sum(axis=1) > 1)
    page.check(
        "Values at 1, 25, 50, 75, 99", best.values[[1, 25, 50, 75, 99]], [0.002066, 0.16, 0.4, 0.64, 0.964333], 1e-6
    )
    page.check("Optimal stakes at 51", np.flatnonzero(ties[51]), [1, 49])
    page.check("Optimal stakes at 64", np.flatnonzero(ties[64]), [11, 14, 36])
    page.check("Capitals with several optimal stakes", tied, 72)
    page.note(
        f"The book draws one optimal policy of many: {tied} capitals have tied stakes. It also allows a stake of 0, "
        "which ties with the best and never ends the game, and is left out here. Each sweep here reads only the one "
        "before it; sweeps made in place have other shapes."
    )
