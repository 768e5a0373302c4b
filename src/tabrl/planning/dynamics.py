"""A world as the solvers read it: its outcomes, and each action's expected reward and chance of ending."""

from typing import Any, NamedTuple

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints, owners
from tabrl.model.checks import discount
from tabrl.model.memory import remembered

ROUNDING = float(np.finfo(np.float64).eps)
HIGHEST_GAMMA_WITH_BASELINE = 0.999  # above it, the baseline is so large that it costs more digits than it saves

# An index is cast to an unsigned type where that spares compiled code the check for a negative one.
type Index = int | np.integer[Any]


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
    most_outcomes: int = 0  # of any legal action, as are the next two
    least_ending: float = 0.0
    most_ending: float = 0.0
    highest: float = 0.0  # no value is above this, if γ < 1


def gamma_for(world: MDP, gamma: float | None) -> float:
    """The one that a user gave, checked, or else the world's own."""
    return world.gamma if gamma is None else discount(gamma)


def dynamics_of(world: MDP, gamma: float, use_baseline: bool = True) -> Dynamics:
    usual = _usual_reward(world) if use_baseline and gamma <= HIGHEST_GAMMA_WITH_BASELINE else 0.0
    outcomes = world.first, world.next_state.view(np.uint32), world.probability, world.terminated
    reward, ending = np.empty((2, len(world.first) - 1))
    baseline = usual / (1 - gamma) if usual else 0.0
    known = world.n_states, world.n_actions, *outcomes, reward, ending, gamma, baseline
    return Dynamics(*known, *_sum_up(Dynamics(*known), world.reward, usual, world.episodic))


@remembered
def undiscounted(world: MDP) -> Dynamics:
    return dynamics_of(world, 1.0)


def carried(dynamics: Dynamics) -> tuple[float, float]:
    """The least and the most of a change in all values that reaches an action's value."""
    return dynamics.gamma * max(1 - dynamics.most_ending, 0), dynamics.gamma * max(1 - dynamics.least_ending, 0)


def ends_evenly(dynamics: Dynamics) -> bool:
    """Whether every action has one chance of ending the episode, as in a world without end."""
    return dynamics.most_ending - dynamics.least_ending < 1e-12


def onward(dynamics: Dynamics) -> tuple[Ints, Ints]:
    """The pair and the successor of each outcome that does not end the episode."""
    pairs = owners(dynamics.first)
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


def by_state(dynamics: Dynamics, for_pairs: Floats) -> Floats:
    return for_pairs.reshape(dynamics.n_states, dynamics.n_actions)


def has_action(dynamics: Dynamics) -> Bools:
    return dynamics.first[dynamics.n_actions :: dynamics.n_actions] > dynamics.first[: -1 : dynamics.n_actions]


def true_values(dynamics: Dynamics, values: Floats) -> Floats:
    """Put the baseline back. A state with no action is worth nothing."""
    return np.where(has_action(dynamics), values + dynamics.baseline, 0.0)


def at_start(world: MDP, values: Floats) -> float:
    starts = np.flatnonzero(world.start)  # the others may be infinite
    with np.errstate(invalid="ignore"):
        return float(values[starts] @ world.start[starts])


def any_action(table: Bools) -> Bools:
    return table @ np.ones(table.shape[1], np.bool_)  # several times quicker than any(axis=1) on short rows


@inline
def action_value(dynamics: Dynamics, pair: Index, values: Floats) -> float:
    future, pair = 0.0, np.uint32(pair)
    for outcome in range(np.uint32(dynamics.first[pair]), np.uint32(dynamics.first[pair + 1])):
        onward = dynamics.chance[outcome] * values[dynamics.successor[outcome]]
        future += 0.0 if dynamics.most_ending and dynamics.terminated[outcome] else onward
    return float(dynamics.reward[pair] + dynamics.gamma * future)


@kernel
def _fill_action_values(dynamics: Dynamics, values: Floats, q: Floats) -> None:
    for pair in range(len(q)):
        q[pair] = action_value(dynamics, pair, values)


def _usual_reward(world: MDP) -> float:
    """The highest reward that a fifth of all steps pay, or zero if there is none."""
    sample = sample_of(len(world.reward))
    rewards, counts = np.unique(world.reward[sample][~world.terminated[sample]], return_counts=True)
    common = rewards[5 * counts >= counts.sum()]
    return float(common[-1]) if len(common) else 0.0


@kernel
def _sum_up(dynamics: Dynamics, reward: Floats, usual: float, episodic: bool) -> tuple[int, float, float, float]:
    """Fill in each action's expected reward and chance of ending, and return the last fields of `Dynamics`."""
    most_outcomes, least_ending, most_ending, highest = 0, 1.0, 0.0, 0.0
    for pair in range(len(dynamics.reward)):
        begin, end = np.uint32(dynamics.first[pair]), np.uint32(dynamics.first[pair + 1])
        expected = size = ending = 0.0
        for outcome in range(begin, end):
            chance, terminated = dynamics.chance[outcome], episodic and dynamics.terminated[outcome]
            share = chance * (reward[outcome] - (dynamics.baseline if terminated else usual))
            expected, size, ending = expected + share, size + abs(share), ending + (chance if terminated else 0.0)
        if abs(expected) < 2 * ROUNDING * size:  # a fair bet must not pass for an endless source of reward
            expected = 0.0
        dynamics.reward[pair], dynamics.ending[pair] = expected if begin < end else -np.inf, ending
        most_outcomes = max(most_outcomes, dynamics.first[pair + 1] - dynamics.first[pair])
        least_ending, most_ending = min(least_ending, ending if begin < end else 1.0), max(most_ending, ending)
        if expected > highest * (1 - dynamics.gamma * (1 - ending)):  # the worth of repeating the action for good
            highest = expected / max(1 - dynamics.gamma * (1 - ending), ROUNDING)
    return int(most_outcomes), float(least_ending), float(most_ending), float(highest)
