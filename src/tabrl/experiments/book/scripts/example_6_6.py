"""Example 6.6: cliff walking.

With α 0.5, ε 0.1 and γ 1, Q-learning learns the shortest route and keeps falling off it. Sarsa learns a safer one.
"""

import numpy as np

import tabrl
from tabrl import planning, views
from tabrl.experiments.book import Page

# The return in episodes 401-500 and its tolerance; then the usual greedy route's steps, and the share that take it
EXPECTED = {
    "sarsa": (-26.82, 2.7, 17, 0.76),
    "q-learning": (-50.11, 2.9, 13, 1),
    "expected-sarsa": (-20.72, 0.8, 15, 1),
}


def draw(page: Page) -> None:
    world, sample = tabrl.world("cliff", gamma=1), page.sample(100, reference_runs=2000)
    results = {agent: tabrl.train(world, agent, alpha=0.5, episodes=500, **sample.options) for agent in EXPECTED}
    ceiling = tabrl.solve(world, epsilon=0.1).start_value

    page.figure.set_size_inches(11, 6.8)
    axes = page.figure.subplot_mosaic([["curves"] * 3, list(EXPECTED)], height_ratios=[2, 1])
    curves = {agent: result.returns for agent, result in results.items()}
    views.draw_curves(curves, references={"best ε-greedy policy": ceiling}, ax=axes["curves"]).set_ylim(-100, -10)
    for agent, (online, within, steps, share) in EXPECTED.items():
        result = results[agent]
        usual = np.isclose(result.grades.value, -steps)
        views.draw(views.picture(world, route=planning.route(world, result.q[usual.argmax()]).states), axes[agent])
        axes[agent].set_title(f"{agent}: {steps} steps in {usual.mean():.0%} of runs")
        sample.check(f"{agent}: return in episodes 401-500", result.returns[:, 400:].mean(), online, within)
        sample.check_share(f"{agent}: share of greedy routes with {steps} steps", usual.mean(), share)

    loops = results["sarsa"].loops.mean()
    sample.check_share("sarsa: share of greedy routes that loop", loops, 0.175)
    page.check("Return of the best ε-greedy policy", ceiling, -20.70768, within=1e-5)
    page.note(
        "Sarsa usually learns the top row. But the best ε-greedy policy takes the middle row, as Expected Sarsa does, "
        f"and in {loops:.0%} of runs Sarsa's greedy policy never reaches the goal."
    )
