"""Bellman equations laid out for sweeping: a row for each action, or for each state's chosen action."""

from typing import NamedTuple

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model.arrays import Floats, Ints, offsets
from tabrl.planning.dynamics import Dynamics, Index

LONGEST_UNROLLED = 6


class Rows(NamedTuple):
    """A row is worth its reward plus `gamma` x the sum of weight x value(successor) over its terms.

    Short rows are padded to one length. It is given as a tuple's length, which the compiler knows, and so unrolls.
    """

    padded: tuple[int, ...]  # empty if the rows differ in length
    first: Ints  # if they do, row i lies at first[i]:first[i + 1]
    successor: Ints
    weight: Floats
    reward: Floats
    gamma: float


def rows_of_pairs(dynamics: Dynamics, solve_staying: bool) -> Rows:
    """In a state with no action, the first row is worth nothing."""
    rows = _room(dynamics, pairs_in_row=1)
    _fill(dynamics, solve_staying, rows)
    return rows


def room_for_policy(dynamics: Dynamics) -> Rows:
    """A row for each state, long enough for any of its actions."""
    return _room(dynamics, pairs_in_row=dynamics.n_actions)


def _room(dynamics: Dynamics, pairs_in_row: int) -> Rows:
    longest, pairs = dynamics.most_outcomes, len(dynamics.reward)
    count, first = pairs // pairs_in_row, np.empty(0, np.uint32)
    if longest <= LONGEST_UNROLLED and longest * pairs <= 3 * len(dynamics.successor):
        padded, terms = (0,) * longest, count * longest
    else:
        first = offsets(np.diff(dynamics.first).reshape(count, pairs_in_row).max(axis=1)).astype(np.uint32)
        padded, terms = (), first[-1]
    return Rows(padded, first, np.empty(terms, np.uint32), np.empty(terms), np.empty(count), dynamics.gamma)


@inline
def row_value(rows: Rows, row: Index, values: Floats) -> float:
    future = -0.0  # which, unlike 0.0, the compiler may leave out of the sum
    begin, length = _place(rows, row)
    for offset in range(length):
        future += float(rows.weight[begin + offset] * values[rows.successor[begin + offset]])
    return float(rows.reward[row] + rows.gamma * future)


@inline
def fill_row(dynamics: Dynamics, state: int, action: int, solve_staying: bool, rows: Rows, row: Index) -> None:
    """With `solve_staying`, the row is solved for its own state's value, so that staying put costs no sweeps.

    That changes what a sweep does, but not the optimum.
    """
    pair, (begin, room), stay = np.uint32(state * dynamics.n_actions + action), _place(rows, row), 0.0
    source, length = np.uint32(dynamics.first[pair]), dynamics.first[pair + 1] - dynamics.first[pair]
    for offset in range(room):
        successor, weight = state, 0.0
        if offset < length:
            successor = dynamics.successor[source + offset]
            weight = 0.0 if dynamics.terminated[source + offset] else dynamics.chance[source + offset]
            if solve_staying and successor == state:
                stay, weight = stay + dynamics.gamma * weight, 0.0
        rows.successor[begin + offset], rows.weight[begin + offset] = successor, weight
    rows.reward[row] = dynamics.reward[pair]
    if stay:
        rows.reward[row] /= 1 - stay
        for offset in range(room):
            rows.weight[begin + offset] /= 1 - stay


@inline
def copy_row(source: Rows, row: Index, target: Rows, place: Index) -> None:
    (begin, length), (to, room) = _place(source, row), _place(target, place)
    for offset in range(length):
        target.successor[to + offset] = source.successor[begin + offset]
        target.weight[to + offset] = source.weight[begin + offset]
    for offset in range(length, room):
        target.successor[to + offset], target.weight[to + offset] = place, 0.0
    target.reward[place] = source.reward[row]


@inline
def _place(rows: Rows, row: Index) -> tuple[Index, Index]:
    if len(rows.padded):
        return np.int64(np.uint32(row)) * len(rows.padded), len(rows.padded)
    return np.int64(rows.first[row]), np.int64(rows.first[row + 1] - rows.first[row])


@kernel
def _fill(dynamics: Dynamics, solve_staying: bool, rows: Rows) -> None:
    for state in range(dynamics.n_states):
        begin = state * dynamics.n_actions
        for action in range(dynamics.n_actions):
            fill_row(dynamics, state, action, solve_staying, rows, np.uint32(begin + action))
        if dynamics.first[begin] == dynamics.first[begin + dynamics.n_actions]:
            rows.reward[begin] = 0.0
