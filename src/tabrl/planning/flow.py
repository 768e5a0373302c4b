"""A policy's total reward from the start, found by following the chance of being in each state, step by step.

Only states that an episode is likely enough to be in cost anything. Once the chances keep their proportions from step
to step, the remaining rewards are a geometric series.
"""

import math
from threading import Event
from typing import NamedTuple

import numpy as np

from tabrl.kernel import kernel
from tabrl.model.arrays import Floats, Ints
from tabrl.planning.dynamics import Dynamics

PRECISION = 1e-10  # of a total, as a share of the rewards that went into it
NEGLIGIBLE = 1e-24  # a share of the stakes that is too small to show in any total
FOREVER = 2**62  # steps
PERIOD = 2  # steps; on a grid, chances swing between the black squares and the white
WORK_BETWEEN_LOOKS = 200_000  # outcomes, and a few more for each state


class Flow(NamedTuple):
    """Step t reads row t % 2 of `presence` and `occupied`, and fills the other."""

    chances: Floats
    stakes: Floats
    negligible: float
    presence: Floats  # the discounted chance of being in each state
    occupied: Ints  # the states where that is above zero


class Progress(NamedTuple):
    step: int
    n_occupied: int
    work: int = 0  # actions looked at and outcomes followed
    total: float = 0.0
    size: float = 0.0  # the total if every reward counted as positive


def total_reward(
    dynamics: Dynamics,
    chances: Floats,
    start: Floats,
    stakes: Floats,
    steps: int = FOREVER,
    *,
    scale: float = 0.0,
    effort: float = np.inf,
    stop: Event | None = None,
) -> float:
    """The expected reward within `steps`; NaN if that takes more than `effort` outcomes, or if `stop` is set.

    From each state, the rewards still to come must add up to within ± its entry in `stakes`. An error below `PRECISION`
    x `scale` does not matter.
    """
    states, starts = dynamics.n_states, start.nonzero()[0]
    negligible = NEGLIGIBLE * float(stakes[starts].max())
    flow = Flow(chances, stakes, negligible, np.zeros((2, states)), np.empty((2, states), np.uint32))
    flow.presence[0], flow.occupied[0, : len(starts)] = start, starts
    now = Progress(0, len(starts))
    while now.work <= effort and not (stop and stop.is_set()):
        now = _advance(dynamics, flow, now, steps, int(min(now.work + WORK_BETWEEN_LOOKS + 8 * states, effort + 1)))
        if now.step == steps or not now.n_occupied:
            return now.total
        before = _advance(dynamics, flow, now, now.step + (steps - now.step) % PERIOD, FOREVER)
        earlier = flow.presence[before.step % 2].copy()
        now = _advance(dynamics, flow, before, min(before.step + PERIOD, steps), FOREVER)
        if now.step == steps or not now.n_occupied:
            return now.total
        later = flow.presence[now.step % 2]
        ratio = float(later.sum() / earlier.sum())
        repeats = _geometric_sum(ratio, (steps - before.step) // PERIOD)
        error = repeats * float((abs(later - ratio * earlier) * stakes).sum())
        if error <= PRECISION * (scale + before.size + repeats * (now.size - before.size)):
            return before.total + repeats * (now.total - before.total)
    return np.nan


def _geometric_sum(ratio: float, terms: int) -> float:
    return terms if ratio >= 1 else -math.expm1(terms * math.log(ratio)) / (1 - ratio)


@kernel
def _advance(dynamics: Dynamics, flow: Flow, progress: Progress, last_step: int, most_work: int) -> Progress:
    step, n_occupied, work, total, size = progress
    while n_occupied and step < last_step and work < most_work:
        now, later, arrived = step % 2, 1 - step % 2, 0
        crowded = 16 * n_occupied > dynamics.n_states  # then states are listed afterwards, in the order of memory
        for index in range(n_occupied):
            state = flow.occupied[now, index]
            here, flow.presence[now, state] = flow.presence[now, state], 0.0
            for action in range(dynamics.n_actions if here * flow.stakes[state] > flow.negligible else 0):
                taken, pair = here * flow.chances[state, action], np.uint32(state * dynamics.n_actions + action)
                work += 1
                if taken == 0:
                    continue
                total, size = total + taken * dynamics.reward[pair], size + taken * abs(dynamics.reward[pair])
                work += dynamics.first[pair + 1] - dynamics.first[pair]
                for outcome in range(np.uint32(dynamics.first[pair]), np.uint32(dynamics.first[pair + 1])):
                    successor = dynamics.successor[outcome]
                    share = dynamics.gamma * taken * dynamics.chance[outcome] * (not dynamics.terminated[outcome])
                    if not crowded and flow.presence[later, successor] == 0 and share > 0:
                        flow.occupied[later, arrived] = successor
                        arrived += 1
                    flow.presence[later, successor] += share
        for state in range(dynamics.n_states if crowded else 0):
            flow.occupied[later, arrived] = state
            arrived += flow.presence[later, state] > 0
        n_occupied, step = arrived, step + 1
    return Progress(step, n_occupied, work, total, size)
