"""Figure 7.4 and Example 12.1: what one episode teaches.

All values start at zero, and only the goal pays. Along the same path, Sarsa changes the last action's value, 10-step
Sarsa the last ten, and Sarsa(λ) all of them, fading by γλ a step.
"""

import numpy as np

import tabrl
from tabrl import views
from tabrl.experiments.book import Page
from tabrl.worlds import Grid, Tile

GRID = Grid(
    rows=("..........",) * 3 + ("S.........", "......G...") + ("..........",) * 2,
    legend={".": Tile(), "S": Tile(start=True), "G": Tile("goal", reward=1)},
    step_reward=0,
    gamma=1,
)
PATH = ["udlr".index(move) for move in "rrurrurrrrddddllu"]
# Each agent, and how many values it should change
AGENTS = {"sarsa": 1, "n-step-sarsa:n=10": 10, "sarsa-lambda:lam=0.9": len(PATH)}


def draw(page: Page) -> None:
    world, (first, *others) = tabrl.world(GRID), page.axes(2, 2, size=(10, 8.4)).flat
    for ax, (agent, changed) in zip(others, AGENTS.items(), strict=True):
        run = tabrl.Stepper(world, agent, alpha=1)
        states = [run.state, *(run.step(action).step.next_state for action in PATH)]
        views.draw(views.picture(world, q=run.q, scale=(0, 1)), ax).set_title(agent)
        page.check(f"{agent}: values changed", np.count_nonzero(run.q), changed)
    views.draw(views.picture(world, route=states), first).set_title("the path taken")
    fading = 0.9 ** np.arange(len(PATH))[::-1]
    page.check("sarsa-lambda: values along the path", run.q[states[:-1], PATH], fading, within=1e-6)
