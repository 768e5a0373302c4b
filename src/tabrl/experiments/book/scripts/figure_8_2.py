"""Figure 8.2 (Example 8.1): Dyna-Q in a maze.

With α 0.1 and ε 0.1, planning finds a good route in a few episodes. The first episode is left out: it is a random walk.
"""

from dataclasses import replace

import numpy as np

import tabrl
from tabrl import planning, views
from tabrl.experiments.book import Page

# For each number of planning steps: the steps in episodes 2-50, their tolerance, and the share of shortest routes
EXPECTED = {0: (4076, 720, 0.35), 5: (1029, 61, 0.63), 50: (853, 53, 0.66)}


def draw(page: Page) -> None:
    world, sample = tabrl.world("dyna-maze"), page.sample(30, reference_runs=1500)
    left, right = page.axes(1, 2, size=(11, 4.6), width_ratios=[3, 2])
    for n, (total, within, shortest) in EXPECTED.items():
        result = tabrl.train(world, "dyna-q", planning=n, episodes=50, **sample.options)
        steps = result.lengths.mean(axis=0)
        label = f"{n} planning steps: down to 25 at episode {np.argmax(steps <= 25) + 1}"
        left.plot(np.arange(2, 51), steps[1:], label=label)
        sample.check(f"n = {n}: steps in episodes 2-50", steps[1:].sum(), total, within)
        sample.check_share(f"n = {n}: share of last greedy routes that are shortest", result.optimal.mean(), shortest)
    left.set(xlabel="episode", ylabel="steps per episode", ylim=(0, None))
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
