"""Reading Gymnasium's `P[s][a]` tables."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model.arrays import Floats
from tabrl.model.checks import brief, whole
from tabrl.model.limits import check_size
from tabrl.model.transitions import arrange, entering_an_end, state_called

OUTCOME = "(probability, next state, reward, terminated)"

type Listing = tuple[Any, Any, Any]  # the keys of a state and an action, and their outcomes


def read_table(P: Any, start: Any, state_names: Sequence[str]) -> dict[str, Any]:
    """The fields of an MDP, from dicts or lists. A missing or empty action is illegal."""
    rows = dict(_items(P, "P", "state"))
    listings = [
        (state, action, _checked_list(state, action, outcomes))
        for state, row in rows.items()
        for action, outcomes in _items(row, f"P[{state!r}]", "action")
    ]
    counts = [len(outcomes) for _, _, outcomes in listings]
    if not any(counts):
        raise InputError(f"P has no transitions. P[state][action] must be a list of {OUTCOME}.")
    states, own_state_names = _numbered(rows, "state")
    actions, action_names = _numbered((action for _, action, _ in listings), "action")
    n_states, n_actions = max(states.values()) + 1, max(actions.values()) + 1
    check_size("P", n_states, n_actions, sum(counts))

    state = np.repeat([states[key] for key, _, _ in listings], counts)
    action = np.repeat([actions[key] for _, key, _ in listings], counts)
    probability, next_state, reward, terminated = _columns(listings, states if own_state_names else None)
    terminated[entering_an_end(n_states, state, next_state, probability, reward) & (terminated == 0)] = 1
    columns = {"probability": probability, "next_state": next_state, "reward": reward, "terminated": terminated}
    if own_state_names and isinstance(start, tuple | Real) and start in states:
        start = states[start]
    fields = arrange(n_states, n_actions, state, action, state_called(start, own_state_names or state_names), **columns)
    return fields | {"state_names": own_state_names, "action_names": action_names}


def _items(table: Any, where: str, kind: str) -> Iterable[tuple[Any, Any]]:
    if isinstance(table, Mapping):
        return table.items()
    if isinstance(table, list | tuple) or (hasattr(table, "__array__") and np.ndim(table) > 0):
        return enumerate(table)
    raise InputError(f"{where} must be a dict or a list with an entry for each {kind}, not {brief(table)}.")


def _checked_list(state: Any, action: Any, outcomes: Any) -> Any:
    if not isinstance(outcomes, list | Sequence | np.ndarray | None):
        raise InputError(f"P, state {state}, action {action}: expected a list of {OUTCOME}, not {brief(outcomes)}.")
    return () if outcomes is None else outcomes


def _numbered(keys: Iterable[Any], kind: str) -> tuple[dict[Any, int], tuple[str, ...]]:
    """Each key's number, and the names, if the keys are names. Those count in order of appearance."""
    distinct = dict.fromkeys(keys)
    if all(type(key) is int and key >= 0 for key in distinct):
        return {key: key for key in distinct}, ()
    if all(isinstance(key, Real) for key in distinct):
        return {key: whole(f"Each {kind} in P", key, 0) for key in distinct}, ()
    return {key: number for number, key in enumerate(distinct)}, tuple(map(str, distinct))


def _columns(listings: list[Listing], named_states: dict[Any, int] | None) -> Floats:
    """Probability, next state, reward and terminated, as four rows."""
    if not named_states:
        try:
            table = np.array([*outcomes for _, _, outcomes in listings])
            if table.shape[1:] == (4,) and table.dtype.kind in "biuf":
                return table.astype(np.float64, copy=False).T
        except ValueError:
            pass  # ragged: the slower way below finds where
    checked = [
        _checked_outcome(f"P, state {state}, action {action}", outcome, named_states)
        for state, action, outcomes in listings
        for outcome in outcomes
    ]
    return np.array(checked, np.float64).T


def _checked_outcome(where: str, outcome: Any, named_states: dict[Any, int] | None) -> list[Any]:
    parts = list(outcome) if isinstance(outcome, Sequence | np.ndarray) else []
    if len(parts) == 4 and named_states:
        try:
            parts[1] = named_states[parts[1]]
        except KeyError, TypeError:
            raise InputError(
                f"{where}: P has no state {brief(parts[1])}. Check its spelling or, for an end, give it the entry {{}}."
            ) from None
    if len(parts) != 4 or not all(isinstance(part, Real | np.bool_) for part in parts):
        raise InputError(f"{where}: in its list, each outcome must be {OUTCOME}, not {brief(outcome)}.")
    return parts
