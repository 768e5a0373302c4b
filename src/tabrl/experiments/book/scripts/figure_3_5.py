"""Figure 3.5 (Example 3.8): optimal values and policy.

The grid of Figure 3.2, solved. Where several arrows share a cell, each is optimal.
"""

import tabrl
from tabrl import views
from tabrl.experiments.book import Page


def draw(page: Page) -> None:
    world = tabrl.world("jump-grid")
    best = tabrl.solve(world)

    left, right = page.axes(1, 2, size=(10, 5.6))
    views.draw(views.picture(world, values=best.values), left).set_title("v*")
    views.draw(views.picture(world, policy=best.optimal_actions), right).set_title("π*")

    rows, ties = best.values.reshape(5, 5), best.optimal_actions.sum(axis=1).reshape(5, 5)
    page.check("Top row", rows[0], [21.977485, 24.419428, 21.977485, 19.419428, 17.477485], within=1e-6)
    page.check("Bottom row", rows[4], [14.419428, 16.021587, 14.419428, 12.977485, 11.679737], within=1e-6)
    page.check("Optimal actions in each cell of the top two rows", ties[:2], [[1, 4, 1, 4, 1], [2, 1, 2, 1, 1]])
