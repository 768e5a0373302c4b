"""Figure 3.2 (Example 3.5): values of the random policy.

Any move from A jumps to a and pays 10; from B it jumps to b and pays 5. Hitting an edge costs 1, and γ is 0.9.
"""

import tabrl
from tabrl import views
from tabrl.experiments.book import Page


def draw(page: Page) -> None:
    world = tabrl.world("jump-grid")
    values = tabrl.evaluate(world, "random").values
    views.draw(views.picture(world, values=values), page.axes(size=(6, 6)))

    rows = values.reshape(5, 5)
    page.check("Top row", rows[0], [3.308996, 8.789292, 4.427619, 5.322368, 1.492179], within=1e-6)
    page.check("Bottom row", rows[4], [-1.857701, -1.345231, -1.229267, -1.422918, -1.975179], within=1e-6)
