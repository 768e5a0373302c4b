"""Russell & Norvig's 4x3 grid: optimal values and policy.

From their Artificial Intelligence: A Modern Approach. A move goes ahead with chance 0.8 and to each side with 0.1, and
costs 0.04. In the 4th edition the move into an exit is free, so every value is 0.04 higher than in the 3rd.
"""

import numpy as np

import tabrl
from tabrl import views
from tabrl.experiments.book import Page

FLOOR = [0, 1, 2, 4, 6, 8, 9, 10, 11]
THIRD_EDITION = np.array([0.811558, 0.867808, 0.917808, 0.761558, 0.660274, 0.705308, 0.655308, 0.611416, 0.387925])
POLICY = np.array(["right"] * 3 + ["up"] * 3 + ["left"] * 3)


def draw(page: Page) -> None:
    for ax, edition in zip(page.axes(1, 2, size=(10, 4.6)), ("3rd", "4th"), strict=True):
        world = tabrl.world("four-by-three", charge_exit=edition == "3rd")
        best = tabrl.solve(world)
        views.draw(views.picture(world, q=best.q), ax).set_title(f"{edition} edition")
        moves = np.take(world.action_names, best.policy[FLOOR])
        page.check(f"{edition} edition: values", best.values[FLOOR], THIRD_EDITION + 0.04 * (edition == "4th"), 1e-6)
        page.check(f"{edition} edition: cells where the policy is not the book's", (moves != POLICY).sum(), 0)
