"""A world as the solvers read it: its outcomes, and each action's expected reward and chance of ending."""

from typing import NamedTuple

import numpy as np

from tabrl.kernel import kernel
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
    successor: Ints  # unsigned, so that compiled code need not allow for negative indices
    chance: Floats
    terminated: Bools
    reward: Floats  # (pairs,), -inf for an illegal action
    ending: Floats  # (pairs,), the chance that the episode ends
    gamma: float
    baseline: float
    most_outcomes: int = 0  # of any one action


def dynamics_of(world: MDP, gamma: float, use_baseline: bool = True) -> Dynamics:
    usual = _usual_reward(world) if use_baseline and gamma <= HIGHEST_GAMMA_WITH_BASELINE else 0.0
    outcomes = world.first, world.next_state.view(np.uint32), world.probability, world.terminated
    reward, ending = np.empty((2, len(world.first) - 1))
    baseline = usual / (1 - gamma) if usual else 0.0
    dynamics = Dynamics(world.n_states, world.n_actions, *outcomes, reward, ending, gamma, baseline)
    return dynamics._replace(most_outcomes=_sum_up(dynamics, world.reward, usual))


def onward(dynamics: Dynamics) -> tuple[Ints, Ints]:
    """The pair and the successor of each outcome that does not end the episode."""
    pairs = np.repeat(np.arange(len(dynamics.reward), dtype=np.uint32), np.diff(dynamics.first))
    goes_on = ~dynamics.terminated
    return pairs[goes_on], dynamics.successor[goes_on]


def action_values(dynamics: Dynamics, values: Floats) -> Floats:
    """(states, actions): the worth of each action, when `values` follow."""
    q = np.empty((dynamics.n_states, dynamics.n_actions))
    with np.errstate(invalid="ignore"):
        _fill_action_values(dynamics, values, q.ravel())
    return q


def best_of(legal: Bools, q: Floats | Bools) -> Ints:
    """The first best action in each state. It is legal even where every action is worth -inf."""
    actions = q.argmax(axis=1)
    hopeless = ~legal[np.arange(len(q)), actions]
    actions[hopeless] = legal[hopeless].argmax(axis=1)
    return np.asarray(actions)


def near_best(legal: Bools, q: Floats, slack: Floats | float) -> Bools:
    """The legal actions that could be the best, if each entry of `q` could be off by `slack`."""
    return np.asarray(legal & (q + slack >= (q - slack).max(axis=1, keepdims=True)))


def sample_of(count: int) -> Ints:
    """Up to a thousand indices, spread by a prime step so that they fall in with no pattern in the model."""
    return np.arange(min(count, 1000)) * 2_147_483_647 % count


def is_deterministic(world: MDP) -> bool:
    return len(world.reward) <= len(world.first) and len(world.reward) == np.count_nonzero(world.legal)


def legal_actions(dynamics: Dynamics) -> Bools:
    return by_state(dynamics, dynamics.reward) > -np.inf


def by_state(dynamics: Dynamics, for_pairs: Floats) -> Floats:
    return for_pairs.reshape(dynamics.n_states, dynamics.n_actions)


def true_values(world: MDP, dynamics: Dynamics, values: Floats) -> Floats:
    """Put the baseline back. A state with no action is worth nothing."""
    has_action = world.first[world.n_actions :: world.n_actions] > world.first[: -1 : world.n_actions]
    return np.where(has_action, values + dynamics.baseline, 0.0)


def at_start(world: MDP, values: Floats) -> float:
    starts = np.flatnonzero(world.start)  # the others may be infinite
    with np.errstate(invalid="ignore"):
        return float(values[starts] @ world.start[starts])


def any_action(table: Bools) -> Bools:
    return table @ np.ones(table.shape[1], np.bool_)  # several times quicker than any(axis=1) on short rows


def discount(world: MDP, gamma: float | None) -> float:
    return number("gamma", world.gamma if gamma is None else gamma, 0, 1)


@kernel
def _fill_action_values(dynamics: Dynamics, values: Floats, q: Floats) -> None:
    for pair in range(len(q)):
        future = 0.0
        for outcome in range(dynamics.first[pair], dynamics.first[pair + 1]):
            if not dynamics.terminated[outcome]:
                future += dynamics.chance[outcome] * values[dynamics.successor[outcome]]
        q[pair] = dynamics.reward[pair] + dynamics.gamma * future


def _usual_reward(world: MDP) -> float:
    """The highest reward that a fifth of all steps pay, or zero if there is none."""
    sample = sample_of(len(world.reward))
    rewards, counts = np.unique(world.reward[sample][~world.terminated[sample]], return_counts=True)
    common = rewards[5 * counts >= counts.sum()]
    return float(common[-1]) if len(common) else 0.0


@kernel
def _sum_up(dynamics: Dynamics, reward: Floats, usual: float) -> int:
    most_outcomes = 0
    for pair in range(len(dynamics.reward)):
        begin, end = np.uint32(dynamics.first[pair]), np.uint32(dynamics.first[pair + 1])
        expected = size = ending = 0.0
        for outcome in range(begin, end):
            chance, terminated = dynamics.chance[outcome], dynamics.terminated[outcome]
            share = chance * (reward[outcome] - (dynamics.baseline if terminated else usual))
            expected, size, ending = expected + share, size + abs(share), ending + chance * terminated
        if abs(expected) < 2 * ROUNDING * size:  # a fair bet must not pass for an endless source of reward
            expected = 0.0
        dynamics.reward[pair], dynamics.ending[pair] = expected if begin < end else -np.inf, ending
        most_outcomes = max(most_outcomes, dynamics.first[pair + 1] - dynamics.first[pair])
    return int(most_outcomes)
