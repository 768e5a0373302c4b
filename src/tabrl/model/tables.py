"""Reading Gymnasium's `P[s][a]` tables."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model.arrays import Floats
from tabrl.model.checks import brief, whole
from tabrl.model.limits import check_size
from tabrl.model.transitions import arrange, entering_an_end

OUTCOME = "(probability, next state, reward, terminated)"


def read_table(P: Any, start: Any) -> dict[str, Any]:
    """The fields of an MDP, from dicts or lists. A missing or empty action is illegal."""
    states, actions, outcomes = [], [], []
    n_states = n_actions = 0
    for state, row in _numbered(P, "P", "state"):
        n_states = max(n_states, state + 1)
        for action, listed in _numbered(row, f"P[{state}]", "action"):
            n_actions = max(n_actions, action + 1)
            if not isinstance(listed, Sequence | np.ndarray | None):
                raise InputError(
                    f"P, state {state}, action {action}: expected a list of {OUTCOME}, not {brief(listed)}."
                )
            for outcome in () if listed is None else listed:
                states.append(state)
                actions.append(action)
                outcomes.append(outcome)
    if not outcomes:
        raise InputError(f"P has no transitions. P[state][action] must be a list of {OUTCOME}.")
    check_size("P", n_states, n_actions, len(outcomes))
    probability, next_state, reward, terminated = _columns(states, actions, outcomes)
    origin = np.array(states)
    terminated[entering_an_end(n_states, origin, next_state, probability, reward)] = 1
    columns = {"probability": probability, "next_state": next_state, "reward": reward, "terminated": terminated}
    return arrange(n_states, n_actions, origin, np.array(actions), start, **columns)


def _numbered(table: Any, where: str, kind: str) -> Iterable[tuple[int, Any]]:
    if isinstance(table, Mapping):
        if all(type(key) is int and key >= 0 for key in table):
            return table.items()
        return [(whole(f"Each {kind} in {where}", key, 0), value) for key, value in table.items()]
    if isinstance(table, list | tuple) or np.ndim(table) > 0:
        return enumerate(table)
    raise InputError(f"{where} must be a dict or a list with an entry for each {kind}, not {brief(table)}.")


def _columns(states: list[int], actions: list[int], outcomes: list[Any]) -> Floats:
    try:
        table = np.array(outcomes)
        if table.shape == (len(outcomes), 4) and table.dtype.kind in "biuf":
            return table.astype(np.float64).T
    except ValueError:
        pass  # ragged: the search below finds where
    for state, action, outcome in zip(states, actions, outcomes, strict=True):
        has_four = isinstance(outcome, Sequence | np.ndarray) and len(outcome) == 4
        if not (has_four and all(isinstance(part, Real | np.bool_) for part in outcome)):
            raise InputError(
                f"P, state {state}, action {action}: each outcome must be {OUTCOME}, not {brief(outcome)}."
            )
    return np.array(outcomes, np.float64).T
