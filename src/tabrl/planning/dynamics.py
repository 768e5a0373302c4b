"""A world as the solvers read it: each action's expected reward, its chance of ending, and where else it leads."""

from typing import NamedTuple

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.model.checks import number

ROUNDING = float(np.finfo(np.float64).eps)
HIGHEST_GAMMA_WITH_BASELINE = 0.999  # above it, the baseline is so large that it costs more digits than it saves


class Dynamics(NamedTuple):
    """Indexed by pair, as in `MDP`. Values that follow from these rewards are the true ones less `baseline`.

    The baseline is the worth of earning the usual reward forever. Far from the goal of a maze at -1 a step, true
    values all round to -1 / (1 - γ). Without the baseline they are tiny but keep every digit, and so tell routes apart.
    """

    n_states: int
    n_actions: int
    first: Ints
    successor: Ints  # of the outcomes that do not end the episode
    chance: Floats
    reward: Floats  # (pairs,), -inf for an illegal action
    ending: Floats  # (pairs,), the chance that the episode ends
    gamma: float
    baseline: float


def dynamics_of(world: MDP, gamma: float) -> Dynamics:
    usual = _usual_reward(world) if gamma <= HIGHEST_GAMMA_WITH_BASELINE else 0.0
    pairs, onward = len(world.first) - 1, len(world.terminated) - int(np.count_nonzero(world.terminated))
    dynamics = Dynamics(
        world.n_states,
        int(world.n_actions),
        first=np.zeros(pairs + 1, np.int64),
        successor=np.empty(onward, np.uint32),  # unsigned, so that compiled code need not allow for negative indices
        chance=np.empty(onward),
        reward=np.empty(pairs),
        ending=np.empty(pairs),
        gamma=float(gamma),
        baseline=usual / (1 - gamma) if usual else 0.0,
    )
    _condense(world.first, world.probability, world.next_state, world.reward, world.terminated, usual, dynamics)
    return dynamics


def action_values(dynamics: Dynamics, values: Floats) -> Floats:
    """(states, actions): the worth of each action, when `values` follow."""
    q = np.empty((dynamics.n_states, dynamics.n_actions))
    with np.errstate(invalid="ignore"):
        _fill_action_values(dynamics, values, q)
    return q


def legal_actions(dynamics: Dynamics) -> Bools:
    return by_state(dynamics, dynamics.reward) > -np.inf


def by_state(dynamics: Dynamics, for_pairs: Floats) -> Floats:
    return for_pairs.reshape(dynamics.n_states, dynamics.n_actions)


def true_values(world: MDP, dynamics: Dynamics, values: Floats) -> Floats:
    """Put the baseline back. A state with no action is worth nothing."""
    has_action = np.diff(world.first[:: world.n_actions]) > 0
    return np.where(has_action, values + dynamics.baseline, 0.0)


def at_start(world: MDP, values: Floats) -> float:
    starts = np.flatnonzero(world.start)  # the others may be infinite
    with np.errstate(invalid="ignore"):
        return float(values[starts] @ world.start[starts])


def any_action(table: Bools) -> Bools:
    return table @ np.ones(table.shape[1], np.bool_)  # several times quicker than any(axis=1) on short rows


def discount(world: MDP, gamma: float | None) -> float:
    return number("gamma", world.gamma if gamma is None else gamma, 0, 1)


@inline
def action_value(dynamics: Dynamics, values: Floats, pair: int) -> float:
    future = 0.0
    for outcome in range(dynamics.first[pair], dynamics.first[pair + 1]):
        future += dynamics.chance[outcome] * values[dynamics.successor[outcome]]
    return float(dynamics.reward[pair] + dynamics.gamma * future)


@kernel
def _fill_action_values(dynamics: Dynamics, values: Floats, q: Floats) -> None:
    for state in range(dynamics.n_states):
        for action in range(dynamics.n_actions):
            q[state, action] = action_value(dynamics, values, state * dynamics.n_actions + action)


def _usual_reward(world: MDP) -> float:
    """The reward that most steps pay, or zero if there is none."""
    sample = np.linspace(0, len(world.reward) - 1, min(len(world.reward), 1009)).astype(np.int64)
    rewards = np.sort(world.reward[sample][~world.terminated[sample]])
    if not len(rewards):
        return 0.0
    middle = rewards[len(rewards) // 2]
    return float(middle) if np.mean(rewards == middle) >= 0.5 else 0.0


@kernel
def _condense(
    first: Ints, probability: Floats, next_state: Ints, reward: Floats, terminated: Bools, usual: float, into: Dynamics
) -> None:
    kept = 0
    for pair in range(len(into.reward)):
        expected = size = ending = 0.0
        for outcome in range(first[pair], first[pair + 1]):
            if terminated[outcome]:
                ending += probability[outcome]
                share = probability[outcome] * (reward[outcome] - into.baseline)
            else:
                into.successor[kept] = next_state[outcome]
                into.chance[kept] = probability[outcome]
                kept += 1
                share = probability[outcome] * (reward[outcome] - usual)
            expected += share
            size += abs(share)
        if abs(expected) < 2 * ROUNDING * size:  # a fair bet must not pass for an endless source of reward
            expected = 0.0
        into.reward[pair] = expected if first[pair] < first[pair + 1] else -np.inf
        into.ending[pair] = ending
        into.first[pair + 1] = kept
