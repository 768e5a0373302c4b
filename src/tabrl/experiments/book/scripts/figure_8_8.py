"""Figure 8.8: trajectory sampling.

Expected updates on 200 random tasks, either cycling through all pairs or along ε-greedy episodes. Each action has b
equally likely successors, and a chance of 0.1 of ending. The score is the start's exact value under the greedy policy.
"""

import numpy as np

from tabrl.experiments.book import Page
from tabrl.kernel import kernel
from tabrl.model.arrays import Floats, Ints

GOES_ON, EPSILON = 0.9, 0.1
UPDATES_PER_STATE = np.array([0, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 20])
COLOURS = {1: "C0", 3: "C1", 10: "C2"}
CHECKED = [3, 6, 13]
# For each number of states and b: the scores at those three places, on-policy and then uniform, and their tolerance
EXPECTED = {
    (1000, 1): ([4.90, 5.79, 7.07], [1.68, 5.50, 7.81], 0.57),
    (1000, 3): ([1.46, 2.26, 2.86], [0.99, 3.04, 3.26], 0.16),
    (1000, 10): ([0.64, 1.12, 1.46], [0.53, 1.62, 1.65], 0.08),
    (10_000, 1): ([5.78, 6.46, 7.26], [1.68, 5.50, 7.71], 0.51),
}


@kernel
def update(q: Floats, successors: Ints, rewards: Floats, on_policy: bool, done: int, state: int, luck: Floats) -> int:
    """Make an expected update for each row of random fractions. Returns the state that the episode has come to."""
    b = successors.shape[2]
    for at in range(len(luck)):
        if not on_policy:
            state, action = divmod((done + at) % q.size, 2)
        elif luck[at, 0] < EPSILON or q[state, 0] == q[state, 1]:
            action = int(2 * luck[at, 1])
        else:
            action = int(q[state, 1] > q[state, 0])
        future = 0.0
        for successor in successors[state, action]:
            future += max(q[successor, 0], q[successor, 1]) / b
        q[state, action] = GOES_ON * (rewards[state, action] + future)
        state = successors[state, action, int(b * luck[at, 2])] if luck[at, 3] < GOES_ON else 0
    return state


@kernel
def start_value(q: Floats, successors: Ints, rewards: Floats, waiting: Floats) -> float:
    """Pass the chance of being at the start on along the greedy policy, until next to none is left."""
    waiting[:], waiting[0], value = 0.0, 1.0, 0.0
    while waiting.sum() > 1e-5:
        for state in range(len(q)):
            chance, waiting[state] = waiting[state], 0.0
            for action in range(2):
                if chance and q[state, action] >= q[state, 1 - action]:
                    onward = GOES_ON * chance / (1 + (q[state, 0] == q[state, 1]))
                    value += onward * rewards[state, action]
                    for successor in successors[state, action]:
                        waiting[successor] += onward / successors.shape[2]
    return value


def scores(states: int, b: int, on_policy: bool, random: np.random.Generator) -> list[float]:
    successors, rewards = random.integers(states, size=(states, 2, b)), random.normal(size=(states, 2, b)).mean(axis=2)
    q, state, done, found = np.zeros((states, 2)), 0, 0, []
    for until in (states * UPDATES_PER_STATE).astype(int):
        state, done = update(q, successors, rewards, on_policy, done, state, random.random((until - done, 4))), until
        found.append(start_value(q, successors, rewards, np.empty(states)))
    return found


def draw(page: Page) -> None:
    sample, axes = page.sample(200, reference_runs=1000), page.axes(1, 2, size=(11, 4.8), sharey=True)
    for (states, b), (*expected, within) in page.each(EXPECTED.items()):
        ax, updates = axes[int(states > 1000)], (states * UPDATES_PER_STATE).astype(int)
        for name, style, wanted in zip(("on-policy", "uniform"), ("-", "--"), expected, strict=True):
            tasks = (np.random.default_rng([page.seed, task]) for task in range(sample.runs))
            curve = np.mean([scores(states, b, name == "on-policy", task) for task in tasks], axis=0)
            ax.plot(updates, curve, style, color=COLOURS[b], label=f"b = {b}, {name}")
            what = f"{states:,} states, b = {b}, {name}: after {updates[CHECKED].tolist()} updates"
            sample.check(what, curve[CHECKED], np.array(wanted), within)
        ax.set(title=f"{states:,} states", xlabel="expected updates")
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.locator_params("x", nbins=5)
        ax.legend(loc="center right", bbox_to_anchor=(1, 0.62))
    axes[0].set(ylabel="the start's value under the greedy policy")
