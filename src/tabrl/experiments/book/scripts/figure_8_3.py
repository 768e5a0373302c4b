"""Figure 8.3: policies early in the second episode.

Without planning, the first episode teaches only its last step. With planning, that one reward spreads through the maze
while the agent is still near the start. The ring is the agent.
"""

import numpy as np

import tabrl
from tabrl import views
from tabrl.experiments.book import Page


def draw(page: Page) -> None:
    world, learned = tabrl.world("dyna-maze"), {}
    for ax, n in zip(page.axes(1, 2, size=(11, 4.6)), (0, 50), strict=True):
        run = tabrl.Stepper(world, "dyna-q", planning=n, seed=page.seed)
        run.skip(1)
        for _ in range(12):  # too few to reach the goal's neighbour
            run.step()
        learned[n] = int(np.count_nonzero(run.q))
        picture = views.picture(world, q=run.q, layer="policy", agent_at=run.state)
        views.draw(picture, ax).set_title(f"{n} planning steps")
    page.check("Values that are not zero, without planning", learned[0], 1)
    page.check_above("Values that are not zero, with planning", learned[50], 1)
