"""Figure 4.1 (Example 4.1): iterative policy evaluation.

The random policy's values after k sweeps, beside the policy that is greedy for them. That is optimal from the third
sweep on, long before the values settle.
"""

import numpy as np

import tabrl
from tabrl import views
from tabrl.experiments.book import Page

TOP_ROWS: dict[int, list[float]] = {
    0: [0, 0, 0, 0],
    1: [0, -1, -1, -1],
    2: [0, -1.75, -2, -2],
    3: [0, -2.4375, -2.9375, -3],
    10: [0, -6.137970, -8.352356, -8.967316],
    1000: [0, -14, -20, -22],
}


def draw(page: Page) -> None:
    world = tabrl.world("corner-grid")
    sweeps = tabrl.evaluate(world, "random").sweeps(1000)
    pairs = page.axes(3, 4, size=(16.4, 13.4)).reshape(6, 2)
    for (left, right), (k, top_row) in zip(pairs, TOP_ROWS.items(), strict=True):
        views.draw(views.picture(world, values=sweeps[k].values, scale=(-22, 0)), left).set_title(f"values, k = {k:,}")
        views.draw(views.picture(world, policy=sweeps[k].greedy_actions), right).set_title("greedy policy")
        page.check(f"Top row at k = {k:,}", sweeps[k].values[:4], top_row, within=1e-6)

    optimal = tabrl.solve(world).optimal_actions
    first = np.argmax([(sweep.greedy_actions <= optimal).all() for sweep in sweeps])
    page.check("The first sweep after which every greedy action is optimal", first, 3)
