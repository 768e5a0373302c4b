"""From a list of transitions, in any order, to the fields of an MDP."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabrl.errors import InputError, unknown
from tabrl.model.arrays import Bools, Floats, Ints, hand_over, offsets
from tabrl.model.checks import whole
from tabrl.model.limits import check_size


def arrange(
    n_states: int, n_actions: int, state: Ints, action: Ints, start: Any, **outcomes: NDArray[Any]
) -> dict[str, Any]:
    """Sort outcome columns by state and action. `start` is a state, or a probability for each."""
    check_size("The model", n_states, n_actions, len(state))
    pair = state.astype(np.int64) * n_actions + action
    order = np.argsort(pair, kind="stable")
    return {
        "n_actions": n_actions,
        "first": offsets(np.bincount(pair, minlength=n_states * n_actions)),
        "start": start_distribution(start, n_states),
        **{name: hand_over(column[order]) for name, column in outcomes.items()},
    }


def state_called(state: Any, names: Sequence[str], role: str = "start state") -> Any:
    """A name as its state's number. Anything else is left as it is."""
    if not isinstance(state, str) or not len(names):
        return state
    if state not in (names := list(map(str, names))):
        raise unknown(role, state, names[:20])
    return names.index(state)


def start_distribution(start: Any, n_states: int) -> Floats:
    if not isinstance(start, list | tuple) and np.ndim(start) == 0:
        chances = np.zeros(n_states)
        chances[whole("start", start, 0, n_states - 1)] = 1
        return chances
    if len(start) != n_states:
        raise InputError(
            f"start has {len(start):,} entries. Give one state, or a probability for each of {n_states:,}."
        )
    return start  # type: ignore[no-any-return]


def entering_an_end(n_states: int, state: Ints, next_state: NDArray[Any], probability: Floats, reward: Floats) -> Bools:
    """Which transitions lead to a state where nothing more can happen: no way out, and no reward."""
    is_end = np.ones(n_states, bool)
    is_end[state[(probability != 0) & ((next_state != state) | (reward != 0))]] = False
    return np.isin(next_state, np.flatnonzero(is_end))
