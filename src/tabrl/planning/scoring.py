"""Returns within a limited number of steps."""

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model import MDP
from tabrl.model.arrays import Floats, Ints
from tabrl.planning.dynamics import Dynamics, at_start, dynamics_of, is_deterministic
from tabrl.planning.exact import SMALL, exact_optimum
from tabrl.planning.graph import reachable
from tabrl.planning.policies import following
from tabrl.planning.policy_iteration import Problem
from tabrl.planning.sweeps import Sweeper

WORK_PER_CALL = 10_000_000  # so that Ctrl-C is heard
REPORT_EFFORT = 3e9  # outcomes: a few seconds' work, beyond which a report leaves a score out
NEGLIGIBLE = 1e-24  # a chance too small to show in any score


def best_score(world: MDP, effort: float = np.inf) -> float:
    """The most that any policy can expect within the episode cap, undiscounted; NaN if it takes more than `effort`."""
    dynamics, reached = dynamics_of(world, 1.0), reachable(world)
    if (known := _shortest_paths_score(Problem(world, dynamics, 0.0))) is not None:
        return known
    sweeper = Sweeper(dynamics, 0.0, np.zeros(world.n_states))
    for left in reversed(range(world.episode_cap)):
        sweeper.improve()
        if sweeper.sweeps % 8 == 0:
            # No later step changes any value by more, or by less, than this one changed some value.
            values = sweeper.values[reached]
            change = np.append(values - sweeper.previous[reached], [0.0] if world.episodic else [])
            if left * np.ptp(change) <= 1e-10 * abs(values).max():
                return at_start(world, sweeper.values) + left * (0.0 if world.episodic else float(change.mean()))
            if sweeper.sweeps * len(world.reward) > effort:
                return np.nan
    return at_start(world, sweeper.values)


def _shortest_paths_score(problem: Problem) -> float | None:
    """In a large world without chance, where no step gains on the way, the best route is best if it fits in the cap.

    That spares one sweep for each step of a long maze.
    """
    world, dynamics, _ = problem
    if world.n_states <= SMALL or not is_deterministic(world):
        return None
    steps = world.reward[~world.terminated]
    if not len(steps) or steps.max() > 0:
        return None
    best = exact_optimum(problem)
    values = best.worth.values[world.start > 0]
    if (values < steps.max() * world.episode_cap).any():  # running out of time may pay better
        return None
    within_cap = score(world, dynamics, following(world.legal, best.actions, 0.0))
    return within_cap if np.isclose(within_cap, at_start(world, best.worth.values), rtol=1e-10, atol=0) else None


def score(world: MDP, dynamics: Dynamics, chances: Floats, effort: float = np.inf) -> float:
    """A policy's expected return within the episode cap; NaN if it takes more than `effort`.

    It follows the chance of being in each state, step by step.
    """
    presence, occupied = np.zeros((2, world.n_states)), np.empty((2, world.n_states), np.int64)
    starts = np.flatnonzero(world.start)
    presence[0], occupied[0, : len(starts)] = world.start, starts
    total, step, count = 0.0, 0, len(starts)
    while count and step < world.episode_cap:
        if effort < 0:
            return np.nan
        effort -= 10 * WORK_PER_CALL  # an outcome costs more here than in a sweep
        earned, step, count = _flow(dynamics, chances, presence, occupied, count, step, world.episode_cap)
        total += earned
    return float(total)


@kernel
def _flow(
    dynamics: Dynamics, chances: Floats, presence: Floats, occupied: Ints, count: int, step: int, cap: int
) -> tuple[float, int, int]:
    earned, work = 0.0, 0
    while count and step < cap and work < WORK_PER_CALL:
        now, later, arrived = step % 2, 1 - step % 2, 0
        for index in range(count):
            state = occupied[now, index]
            here, presence[now, state] = presence[now, state], 0.0
            for action in range(dynamics.n_actions):
                flow = here * chances[state, action]
                if flow > NEGLIGIBLE:
                    pair = state * dynamics.n_actions + action
                    earned += flow * dynamics.reward[pair]
                    arrived = _pour(dynamics, pair, flow, presence[later], occupied[later], arrived)
                    work += dynamics.first[pair + 1] - dynamics.first[pair]
        count, step = arrived, step + 1
    return earned, step, count


@inline
def _pour(dynamics: Dynamics, pair: int, flow: float, presence: Floats, occupied: Ints, count: int) -> int:
    for outcome in range(dynamics.first[pair], dynamics.first[pair + 1]):
        state, share = dynamics.successor[outcome], flow * dynamics.chance[outcome]
        if share > 0 and not dynamics.terminated[outcome]:
            if presence[state] == 0:
                occupied[count] = state
                count += 1
            presence[state] += share
    return count
