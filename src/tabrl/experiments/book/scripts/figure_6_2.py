"""Figure 6.2 (Example 6.3): batch updating on the random walk.

Replay all episodes so far until the values settle. Monte Carlo settles on the average returns, and TD(0) on the exact
values of the model that the episodes suggest, so both are found directly.
"""

import numpy as np

import tabrl
from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.stages import stages
from tabrl.worlds import World

EPISODES = range(1, 101)


def batch_td_error(world: World, visits: np.ndarray) -> float:
    """A move always goes where it aims, so the model is the world with each move as likely as it has been so far."""
    total = visits.sum(axis=1, keepdims=True)
    shares = np.where(total > 0, visits / np.maximum(total, 1), 0.5)
    values = np.where(total[:, 0] > 0, tabrl.evaluate(world, shares).values, 0.5)
    return float(np.sqrt(np.mean((values[1:-1] - np.arange(1, 6) / 6) ** 2)))


def draw(page: Page) -> None:
    world, sample = tabrl.world("random-walk"), page.sample(100, reference_runs=3000)
    options = {"every_visit": True, "initial": 0.5, "count_visits": True, **sample.options}
    results = list(stages(world, "mc-prediction", EPISODES, **options))
    mc = [result.error.mean() for result in results]
    td = [np.mean([batch_td_error(world, visits) for visits in result.visits]) for result in page.each(results)]

    ax = page.axes()
    ax.plot(EPISODES, td, label="batch TD")
    ax.plot(EPISODES, mc, label="batch Monte Carlo")
    ax.set(xlabel="episodes", ylabel="RMS error", ylim=(0, None))
    ax.legend()

    sample.check("TD: error after 25 and 100 episodes", [td[24], td[99]], [0.0755, 0.0369], within=[0.019, 0.0092])
    sample.check("Monte Carlo: the same", [mc[24], mc[99]], [0.1119, 0.0564], within=[0.023, 0.012])
