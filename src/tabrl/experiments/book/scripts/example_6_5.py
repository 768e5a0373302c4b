"""Example 6.5: Sarsa in the windy grid.

With α 0.5 and ε 0.1, episodes end ever sooner. The numbers below the map are the upward winds.
"""

import numpy as np

import tabrl
from tabrl import planning, views
from tabrl.experiments.book import Page


def draw(page: Page) -> None:
    world, sample = tabrl.world("windy"), page.sample(100, reference_runs=2000)
    best = tabrl.solve(world)
    early = tabrl.train(world, "sarsa", alpha=0.5, steps=8000, **sample.options)
    late = tabrl.train(world, "sarsa", alpha=0.5, episodes=500, **sample.options)

    left, right = page.axes(1, 2, size=(11, 4.8))
    steps = np.arange(0, 8001, 20)
    finished = np.array([np.searchsorted(ends, steps, side="right") for ends in early.lengths.cumsum(axis=1)])
    left.plot(steps, finished.T, color="C0", alpha=0.12, linewidth=0.7)
    left.plot(steps, finished.mean(axis=0), color="black", label=f"mean of {sample.runs} runs")
    left.set(xlabel="steps", ylabel="episodes finished")
    left.legend()
    views.draw(views.picture(world, route=planning.route(world, best.q).states), right).set_title("a shortest route")

    page.check("Steps on the shortest route", -best.start_value, 15, within=1e-6)
    page.check(
        "Steps when ε-greedy on q*",
        -tabrl.evaluate(world, planning.greedy(world, best.q), epsilon=0.1).score,
        17.0533,
        1e-4,
    )
    sample.check("Episodes in 8,000 steps", early.episodes.mean(), 160.1, within=4)
    sample.check("Length of episodes 401-500", late.lengths[:, 400:].mean(), 20.27, within=0.67)
    sample.check_share("Share of greedy policies that are optimal at step 8,000", early.optimal.mean(), 0.169)
    sample.check_share("Share that loop", early.loops.mean(), 0.515)
    page.note(
        f"The book says that the greedy policy is optimal by step 8,000. Here that is so in {early.optimal.mean():.0%} "
        f"of runs, and in {early.loops.mean():.0%} it never reaches the goal: at α 0.5 the values keep swinging."
    )
