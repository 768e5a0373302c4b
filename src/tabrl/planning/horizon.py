"""Returns within a limited number of steps."""

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model import MDP
from tabrl.model.arrays import Floats, Ints
from tabrl.planning.dynamics import Dynamics, action_value, at_start, dynamics_of
from tabrl.planning.graph import reachable

WORK_PER_CALL = 10_000_000  # so that Ctrl-C is heard
NEGLIGIBLE = 1e-24  # a chance too small to show in any score


def best_score(world: MDP) -> float:
    """The most that any policy can expect within the episode cap, undiscounted."""
    dynamics, states = dynamics_of(world, 1.0), np.flatnonzero(reachable(world))
    values, spare, left = np.zeros(world.n_states), np.zeros(world.n_states), world.episode_cap
    while left:
        steps = min(left, 64, 1 + WORK_PER_CALL // len(world.reward))
        _back_up(dynamics, states, steps, values, spare)
        left -= steps
        # No later step changes any value by more, or less, than the last changed some value.
        change = np.append(values[states] - spare[states], [0.0] if world.episodic else [])
        if left * np.ptp(change) <= 1e-12 * abs(values).max():
            return at_start(world, values) + left * float(change.mean())
    return at_start(world, values)


def score(world: MDP, dynamics: Dynamics, chances: Floats) -> float:
    """A policy's expected return within the episode cap. It follows the chance of being in each state, step by step."""
    presence, occupied = np.zeros((2, world.n_states)), np.empty((2, world.n_states), np.int64)
    starts = np.flatnonzero(world.start)
    presence[0], occupied[0, : len(starts)] = world.start, starts
    total, step, count = 0.0, 0, len(starts)
    while count and step < world.episode_cap:
        earned, step, count = _flow(dynamics, chances, presence, occupied, count, step, world.episode_cap)
        total += earned
    return float(total)


@kernel
def _back_up(dynamics: Dynamics, states: Ints, steps: int, values: Floats, previous: Floats) -> None:
    for _ in range(steps):
        for state in states:
            previous[state] = values[state]
        for state in states:
            best = -np.inf
            for pair in range(state * dynamics.n_actions, (state + 1) * dynamics.n_actions):
                best = max(best, action_value(dynamics, previous, pair))
            values[state] = best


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
        if presence[state] == 0 and share > 0:
            occupied[count] = state
            count += 1
        presence[state] += share
    return count
