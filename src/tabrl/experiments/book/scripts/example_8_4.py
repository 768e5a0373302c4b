"""Example 8.4: prioritized sweeping on ever finer mazes.

The work done before the greedy route is within a fifth of the shortest, with α 0.5 and up to 5 planning updates a step.
Each real step counts as one unit of work, and so does each planning update.
"""

import numpy as np

import tabrl
from tabrl.agents import Agent, Model, PriorityQueue, Step, Table
from tabrl.agents.control.prioritized_sweeping import consider, update_most_urgent
from tabrl.experiments.book import Page, Sample

PLANNING, THETA, MOST_EPISODES = 5, 1e-4, 2000
SCALES = [1, 2, 3, 4]
EXPECTED = np.array([[5430, 28_335, 65_259, 132_948], [1880, 10_732, 33_120, 75_578]])


@tabrl.algorithm("counted-sweeping")
def counted_sweeping(agent: Agent, step: Step, model: Model, queue: PriorityQueue, updates: Table) -> None:
    """Prioritized sweeping, with a tally of the updates that each pair sets off."""
    model.observe(agent, step)
    consider(agent, model, queue, step.state, step.action, THETA)
    for _ in range(PLANNING):
        if queue.length() > 0:
            update_most_urgent(agent, model, queue, THETA)
            updates[step.state, step.action] += 1


def median_work(sample: Sample, scale: int, sweeping: bool) -> float:
    world = tabrl.world("dyna-maze", scale=scale, time_limit=10**9)
    good_enough = world.gamma ** (int(1.2 * 14 * scale) - 1) - 1e-9
    agent = counted_sweeping if sweeping else f"dyna-q:planning={PLANNING}"
    result, needed = tabrl.train(world, agent, alpha=0.5, episodes=1, **sample.options), np.full(sample.runs, np.inf)
    for _ in range(MOST_EPISODES):
        work = result.steps + (result.own_table("updates").sum(axis=(1, 2)) if sweeping else PLANNING * result.steps)
        needed = np.where(result.grades.value >= good_enough, np.minimum(needed, work), needed)
        if (work[np.isinf(needed)] >= np.median(needed)).all():  # no run that is left can lower the median
            break
        result = result.train_on(episodes=1, progress=False)
    return float(np.median(needed))


def draw(page: Page) -> None:
    sample = page.sample(200, reference_runs=200)
    works = [[median_work(sample, scale, sweeping) for sweeping in (False, True)] for scale in page.each(SCALES)]
    (dyna, sweeping), states = np.transpose(works), 47 * np.square(SCALES)

    ax = page.axes()
    ax.loglog(states, dyna, "o-", label="Dyna-Q")
    ax.loglog(states, sweeping, "o-", label="prioritized sweeping")
    ax.set(xlabel="open cells", ylabel=f"work, median of {sample.runs} runs", xlim=(42, 840), ylim=(1e3, 3e5))
    ax.set_xticks(states, states)
    ax.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    ax.legend()

    sample.check("Dyna-Q: work at each size", dyna, EXPECTED[0], within=0.35 * EXPECTED[0])
    sample.check("Sweeping: work at each size", sweeping, EXPECTED[1], within=0.35 * EXPECTED[1])
    page.check_above("Dyna-Q's work as a multiple of sweeping's, at its lowest", min(dyna / sweeping), 1)
    page.note(
        "The book says that prioritized sweeping is 5 to 10 times faster. Here Dyna-Q needs "
        f"{min(dyna / sweeping):.1f} to {max(dyna / sweeping):.1f} times as much work."
    )
