"""Bellman equations laid out for sweeping: one row for each action, and a copy of the policy's rows side by side."""

from typing import Any, NamedTuple

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model.arrays import Floats, Ints
from tabrl.planning.dynamics import Dynamics

LONGEST_UNROLLED = 6

Index = int | np.integer[Any]  # cast to an unsigned type where it spares compiled code the check for a negative index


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


def lay_out(dynamics: Dynamics, solve_staying: bool) -> tuple[Rows, Rows]:
    """The rows of all pairs, and room for one row a state.

    With `solve_staying`, a row is solved for its own state's value, so that staying put costs no sweeps. That changes
    what a sweep does, but not the optimum.
    """
    longest, count, terms, gamma = dynamics.most_outcomes, len(dynamics.reward), len(dynamics.successor), dynamics.gamma
    if longest <= LONGEST_UNROLLED and longest * count <= 3 * terms:
        pairs, policy = _padded(count, longest, gamma), _padded(dynamics.n_states, longest, gamma)
    else:
        lengths = np.diff(dynamics.first)
        pairs, policy = _ragged(lengths, gamma), _ragged(lengths.reshape(dynamics.n_states, -1).max(axis=1), gamma)
    if (
        not solve_staying
        and len(pairs.weight) == terms
        and not dynamics.ending.any()
        and dynamics.reward.min() > -np.inf
    ):
        return pairs._replace(successor=dynamics.successor, weight=dynamics.chance, reward=dynamics.reward), policy
    _fill(dynamics, solve_staying, pairs)
    return pairs, policy


@inline
def row_value(rows: Rows, row: Index, values: Floats) -> float:
    future = -0.0  # which, unlike 0.0, the compiler may leave out of the sum
    begin, length = _place(rows, row)
    for offset in range(length):
        future += float(rows.weight[begin + offset] * values[rows.successor[begin + offset]])
    return float(rows.reward[row] + rows.gamma * future)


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


def _padded(count: int, length: int, gamma: float) -> Rows:
    terms = count * length
    return Rows(
        (0,) * length, np.empty(0, np.uint32), np.empty(terms, np.uint32), np.empty(terms), np.empty(count), gamma
    )


def _ragged(lengths: Ints, gamma: float) -> Rows:
    first = np.append(0, lengths.cumsum()).astype(np.uint32)
    return Rows((), first, np.empty(first[-1], np.uint32), np.empty(first[-1]), np.empty(len(lengths)), gamma)


@kernel
def _fill(dynamics: Dynamics, solve_staying: bool, rows: Rows) -> None:
    for state in range(dynamics.n_states):
        acts = False
        for action in range(dynamics.n_actions):
            pair = np.uint32(state * dynamics.n_actions + action)
            (begin, room), stay = _place(rows, pair), 0.0
            source, length = np.uint32(dynamics.first[pair]), dynamics.first[pair + 1] - dynamics.first[pair]
            for offset in range(room):
                successor, weight = state, 0.0
                if offset < length:
                    successor = dynamics.successor[source + offset]
                    weight = 0.0 if dynamics.terminated[source + offset] else dynamics.chance[source + offset]
                    if solve_staying and successor == state:
                        stay, weight = stay + dynamics.gamma * weight, 0.0
                rows.successor[begin + offset], rows.weight[begin + offset] = successor, weight
            rows.reward[pair] = dynamics.reward[pair]
            acts |= dynamics.reward[pair] > -np.inf
            if stay:
                rows.reward[pair] /= 1 - stay
                for offset in range(room):
                    rows.weight[begin + offset] /= 1 - stay
        if not acts:
            rows.reward[state * dynamics.n_actions] = 0.0
