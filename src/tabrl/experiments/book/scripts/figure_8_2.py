"""Figure 8.2 (Example 8.1): Dyna-Q in a maze.

With α 0.1 and ε 0.1, planning finds a good route in a few episodes. The first, a random walk, is left out.
"""

from dataclasses import replace

import numpy as np

import tabrl
from tabrl import planning, views
from tabrl.experiments.book import Page
from tabrl.worlds import model_of

# For each number of planning steps: the steps in episodes 2-50 and their tolerance, the first episode whose mean is at
# most 25 steps, and the share of runs that end on a shortest route
EXPECTED = {0: (4076, 720, 25, 0.35), 5: (1029, 61, 5, 0.63), 50: (853, 53, 3, 0.66)}


def draw(page: Page) -> None:
    world = model_of("dyna-maze")
    drawn, many = page.sample(30, reference_runs=1500), page.sample(1000, reference_runs=1500)  # shares need more runs
    left, right = page.axes(1, 2, size=(11, 4.6), width_ratios=[3, 2])
    for n, (total, within, quick_from, shortest) in EXPECTED.items():
        result = tabrl.train(world, "dyna-q", planning=n, episodes=50, **many.options)
        steps = result.lengths[: drawn.runs, 1:].mean(axis=0)
        left.plot(np.arange(2, 51), steps, label=f"{n} planning steps")
        drawn.check(f"n = {n}: steps in episodes 2-50", steps.sum(), total, within)
        first = 1 + np.argmax(result.lengths.mean(axis=0) <= 25)
        many.check(f"n = {n}: the first episode to average 25 steps or fewer", first, quick_from, within=1)
        many.check_share(f"n = {n}: share of runs that end on a shortest route", result.optimal.mean(), shortest)
    left.set(xlabel="episode", ylabel=f"steps per episode, mean of {drawn.runs} runs", ylim=(0, None))
    left.legend()
    best = tabrl.solve(world)
    views.draw(views.picture(world, route=planning.route(world, best.q).states), right).set_title("a shortest route")

    counting_steps = replace(world, reward=np.ones_like(world.reward), gamma=1)
    walk = tabrl.evaluate(counting_steps, "random").start_value
    page.check("The start's optimal value", best.start_value, 0.513342, within=1e-6)
    page.check("Mean steps of a random walk to the goal", walk, 868.725428, within=1e-6)
    page.note(
        f"The book says that the first episode takes about 1,700 steps. Its exact mean is {walk:.1f}. And with 50 "
        f"planning steps, only {result.optimal.mean():.0%} of runs end on a shortest route; the rest take a longer one."
    )
