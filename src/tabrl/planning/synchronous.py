"""The textbook's sweeps, in which every state reads the values of the sweep before."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning.dynamics import ROUNDING, Dynamics, Index, action_value, carried, has_action
from tabrl.planning.rows import Rows, fill_row, room_for_policy, row_value

PAIRS_AT_ONCE = 2048  # few enough to stay in the processor's nearest cache
LOWEST = float(np.finfo(np.float64).min)  # above only an illegal action


class Change(NamedTuple):
    """The least and the most that a sweep added to any value, and the size of the largest value after it."""

    low: float
    high: float
    size: float

    @property
    def spread(self) -> float:
        return self.high - self.low


class Choices(NamedTuple):
    epsilon: float
    swept: Bools  # the states that have an action
    actions: Ints
    ceilings: Floats  # no pair is worth more than its ceiling plus the rise
    rivals: Ints  # (2, room): the states and actions that may beat the current ones


class Turn(NamedTuple):
    """One sweep that improves the policy."""

    old: Floats
    new: Floats
    rise: float  # the most that any action's value can have risen, over all sweeps so far
    first: bool  # no state has an action yet
    ahead: bool  # the current actions' values are known: they are in `new` or, at first, they are the rewards


class Synchronous:
    """Values and a policy, and the sweeps that change them.

    An action is passed over if its last known value, plus all that values have risen since, is below the current one's.
    Exploring needs the mean of all actions, so then none is passed over, and the rise is left at zero.
    """

    def __init__(self, dynamics: Dynamics, epsilon: float, values: Floats) -> None:
        self.values, self.previous = values.copy(), np.zeros(len(values))
        self.actions, self.sweeps = np.zeros(len(values), np.int64), 0
        rivals = np.empty((2, PAIRS_AT_ONCE + dynamics.n_actions), np.uint32)
        self._dynamics = dynamics
        self._choices = Choices(epsilon, has_action(dynamics), self.actions, dynamics.reward.copy(), rivals)
        self._rise, self._ahead = 0.0, not values.any()  # as in `Turn`
        self._risen = float(values.max())  # the most that a value has risen since the last improvement

    def improve(self) -> Change:
        """Give every state its best action and that action's value."""
        (least, most), epsilon = carried(self._dynamics), self._choices.epsilon
        self._rise += 0.0 if epsilon else self._risen * (most if self._risen > 0 else least)
        if not self._ahead:
            self.previous, self.values = self.values, self.previous
        turn = Turn(self.previous, self.values, self._rise, self.sweeps == 0, self._ahead)
        change = Change(*_improve(self._dynamics, self._choices, turn))
        self._rise += 0.0 if epsilon else 8 * ROUNDING * (change.size + abs(self._rise))
        self._risen, self._ahead, self.sweeps = change.high, False, self.sweeps + 1
        return change

    def evaluate(self, most_sweeps: int, enough: float) -> float:
        """Follow the current actions until a sweep's changes spread over less than `enough`. Returns that spread."""
        if self._choices.epsilon:  # exploring reads every action, so improving costs no more
            for _ in range(most_sweeps):
                if (spread := self.improve().spread) < enough:
                    break
            return spread
        policy, held, spare = self._policy
        _hold(self._dynamics, self.actions, held, policy)
        spread, sweeps = _evaluate(policy, self._choices.swept, self.values, spare, most_sweeps, enough)
        self._risen = float(np.subtract(spare, self.previous, out=self.previous).max())
        self.previous[:], self._ahead, self.sweeps = spare, True, self.sweeps + sweeps
        return spread

    @cached_property
    def _policy(self) -> tuple[Rows, Ints, Floats]:
        """Rows side by side, the actions that they are for, and room for values."""
        return room_for_policy(self._dynamics), np.full(len(self.values), -1), np.zeros(len(self.values))


@kernel
def _improve(dynamics: Dynamics, choices: Choices, turn: Turn) -> tuple[float, float, float]:
    """Rivals are listed first and tried afterwards, so that the processor has no branch to guess."""
    low, high, size, step = np.inf, -np.inf, 0.0, max(PAIRS_AT_ONCE // dynamics.n_actions, 1)
    for begin in range(0, dynamics.n_states, step):
        end, n_rivals = min(begin + step, dynamics.n_states), 0
        for state in range(np.uint32(begin), np.uint32(end)):
            if choices.swept[state]:
                n_rivals = _list_rivals(dynamics, choices, turn, state, n_rivals)
        for rival in range(n_rivals):
            _try_action(dynamics, choices, turn, choices.rivals[0, rival], choices.rivals[1, rival])
        for state in range(np.uint32(begin), np.uint32(end)):
            if choices.swept[state]:
                if choices.epsilon:
                    mean = _mean(choices.ceilings, state * dynamics.n_actions, dynamics.n_actions)
                    turn.new[state] = (1 - choices.epsilon) * turn.new[state] + choices.epsilon * mean
                change = turn.new[state] - turn.old[state]
                low, high, size = min(low, change), max(high, change), max(size, abs(turn.new[state]))
    return low, high, size


@inline
def _list_rivals(dynamics: Dynamics, choices: Choices, turn: Turn, state: int, n_rivals: int) -> int:
    """Give a state its current action's value, and add the actions that may match it to the list."""
    begin = np.uint32(state * dynamics.n_actions)
    if turn.first:
        choices.actions[state] = _highest(choices.ceilings, begin, dynamics.n_actions)
    held, pair = choices.actions[state], np.uint32(begin + choices.actions[state])
    if not turn.ahead:
        turn.new[state] = action_value(dynamics, pair, turn.old)
    elif turn.first:
        turn.new[state] = dynamics.reward[pair]
    choices.ceilings[pair] = turn.new[state] - turn.rise
    bar = LOWEST if choices.epsilon else choices.ceilings[pair]
    for action in range(dynamics.n_actions):
        choices.rivals[0, np.uint32(n_rivals)], choices.rivals[1, np.uint32(n_rivals)] = state, action
        n_rivals += (choices.ceilings[np.uint32(begin + action)] >= bar) & (action != held)
    return n_rivals


@inline
def _try_action(dynamics: Dynamics, choices: Choices, turn: Turn, state: int, action: int) -> None:
    pair, best, held = np.uint32(state * dynamics.n_actions + action), turn.new[state], choices.actions[state]
    value = action_value(dynamics, pair, turn.old)
    wins = (value > best) | ((value == best) & (action < held))
    choices.actions[state] = held + wins * (action - held)
    choices.ceilings[pair], turn.new[state] = value - turn.rise, max(best, value)


@inline
def _highest(q: Floats, begin: Index, n_actions: int) -> int:
    best, chosen = -np.inf, 0
    for action in range(n_actions):
        value = q[np.uint32(begin + action)]
        best, chosen = max(best, value), action if value > best else chosen
    return chosen


@inline
def _mean(q: Floats, begin: int, n_actions: int) -> float:
    total, n_legal = 0.0, 0
    for pair in range(begin, begin + n_actions):
        if q[pair] > -np.inf:
            total, n_legal = total + q[pair], n_legal + 1
    return total / n_legal


@kernel
def _hold(dynamics: Dynamics, actions: Ints, held: Ints, policy: Rows) -> None:
    for state in range(dynamics.n_states):
        if held[state] != actions[state]:
            held[state] = actions[state]
            fill_row(dynamics, state, actions[state], False, policy, state)


@kernel
def _evaluate(
    policy: Rows, swept: Bools, values: Floats, spare: Floats, most_sweeps: int, enough: float
) -> tuple[float, int]:
    """Sweeps go in pairs, so that the newest values end where they began."""
    spread, sweeps = np.inf, 0
    while sweeps < most_sweeps and spread >= enough:
        low, high = np.inf, -np.inf
        for state in range(len(values)):
            if swept[state]:
                spare[state] = row_value(policy, state, values)
        for state in range(len(values)):
            if swept[state]:
                values[state] = value = row_value(policy, state, spare)
                low, high = min(low, value - spare[state]), max(high, value - spare[state])
        spread, sweeps = high - low, sweeps + 2
    return spread, sweeps
