"""From a table in any of Python's usual forms to one array of states by actions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tabrl.diagnosis.tables.keys import Keys, action_called, actions_of, state_axes
from tabrl.diagnosis.tables.sheets import EMPTY, read_sheet
from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.model.checks import brief


def arrange(table: Any, world: MDP) -> Floats:
    """(states, actions), from an array, a dict, a pandas object or the text of a CSV file.

    What is left out is 0, as it is in a defaultdict. An empty cell is EMPTY.
    """
    if hasattr(table, "to_csv"):  # its labels matter
        table = table.to_csv()
    if isinstance(table, str):
        table = read_sheet(table, world)
    elif isinstance(table, list) and table and isinstance(table[0], Mapping):  # pandas' records
        table = dict(enumerate(table))
    return _from_dict(table, world) if isinstance(table, Mapping) else _from_array(table, world)


def action_order(actions: str | Sequence[Any], world: MDP) -> list[int]:
    """The world's action for each of a table's columns."""
    keys = Keys(world)
    order = [keys.action(name) for name in (actions.split(",") if isinstance(actions, str) else actions)]
    if sorted(order) != list(range(world.n_actions)):
        raise InputError(f"actions must list each of these once, in the table's order: {actions_of(world)}.")
    return order


def _from_array(table: Any, world: MDP) -> Floats:
    array, (states, actions) = _numbers(table), world.legal.shape
    if array.shape == (actions, states) and actions != states:
        return array.T.copy()
    split, axes = array.shape[:-1], state_axes(world)
    if array.shape[-1:] == (actions,) and math.prod(split) == states:
        if len(axes) == len(split) and split != axes:
            raise InputError(
                f"The table's states have the shape {split}, and those of {world.name} have {axes}. Reorder its axes."
            )
        return array.reshape(states, actions)
    if array.shape in ((states,), axes):
        raise InputError("This has one number for each state, as a policy does. Give the Q table that it came from.")
    if array.shape[1:] == (states, actions):
        raise InputError(
            f"This is a stack of {len(array):,} tables. Give one of them, or the result that they came from."
        )
    raise InputError(
        f"The table has shape {array.shape}, but {world.name} needs ({states}, {actions}): a row for each state and "
        "a column for each action. Check the world and its options."
    )


def _from_dict(table: Mapping[Any, Any], world: MDP) -> Floats:
    q, keys = np.zeros(world.legal.shape), Keys(world)
    if all(action_called(key, world) is not None and _is_column(held, world) for key, held in table.items()):
        table = {(state, action): value for action, column in table.items() for state, value in column.items()}
    for key, held in table.items():
        if isinstance(held, Mapping):
            q[keys.state(key), [keys.action(action) for action in held]] = _numbers(list(held.values()), ndim=1)
        elif (numbers := _numbers(held)).ndim == 0:
            q[keys.pair(key)] = numbers
        elif numbers.shape == (world.n_actions,):
            q[keys.state(key)] = numbers
        else:
            raise InputError(
                f"The entry for {brief(key)} has shape {numbers.shape}, but {world.name} needs a value for each of "
                f"{world.n_actions} actions. Check the world."
            )
    return q


def _is_column(held: Any, world: MDP) -> bool:
    """Whether this is one action's values by state, as pandas writes JSON: too long to be a state's."""
    return isinstance(held, Mapping) and len(held) > world.n_actions


def _numbers(given: Any, ndim: int | None = None) -> Floats:
    """None is how JSON writes an empty cell."""
    try:
        array = np.asarray(given)
        if array.dtype.kind in "biufO" and ndim in (None, array.ndim):
            filled = np.where(array == None, EMPTY, array) if array.dtype == object else array  # noqa: E711
            return filled.astype(np.float64)
    except TypeError, ValueError, OverflowError:
        pass
    raise InputError(f"A Q table holds numbers, in rows of equal length, and this has {brief(given)}.")
