"""Gauss-Seidel sweeps, in which a state reads the values that the same sweep has already changed.

States go in blocks of neighbouring numbers. A sweep skips a block until a value that it reads has moved.
"""

from typing import NamedTuple

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.model.search import Links, linking
from tabrl.planning.dynamics import Dynamics, Index
from tabrl.planning.rows import Rows, copy_row, room_for_policy, row_value, rows_of_pairs
from tabrl.planning.synchronous import Change

BLOCK = 32  # states
STRETCH = 64  # blocks
SKIPPING_COST = 0.005  # of a sweep that skips every block, as a share of a full one


class Plan(NamedTuple):
    n_actions: int
    epsilon: float
    highest: float  # overshooting stops here: from far above the optimum, sweeps come down slowly
    pairs: Rows
    policy: Rows
    actions: Ints
    readers: Links  # for each block, those that read it
    to_improve: Bools
    to_evaluate: Bools


class Threshold(NamedTuple):
    """A value has moved if it changed by more than `absolute` + `relative` x its size."""

    absolute: float
    relative: float


class Batch(NamedTuple):
    """A sweep that improves the policy, then some that evaluate it. In place, `old` and `new` are one array."""

    old: Floats
    new: Floats
    movements: Floats  # for each sweep, the sum of the largest change in each block that moved
    backward: bool = False
    threshold: Threshold = Threshold(np.inf, 0.0)
    stride: float = 1.0  # in evaluation, a value goes this many times as far as its equation asks


class InPlace:
    """Values and a policy, and the sweeps that change them."""

    def __init__(self, dynamics: Dynamics, epsilon: float, values: Floats, sweeps: float) -> None:
        self.values, self.previous = values.copy(), np.empty_like(values)
        self.actions = np.full(dynamics.n_states, -1)
        self.sweeps = sweeps  # how many have been made, counting only the share of blocks visited
        rows = rows_of_pairs(dynamics, solve_staying=not epsilon), room_for_policy(dynamics)
        blocks = -(-dynamics.n_states // BLOCK)
        readers, stale = _readers(dynamics, blocks), np.ones((2, blocks), np.bool_)
        self._plan = Plan(dynamics.n_actions, epsilon, dynamics.highest, *rows, self.actions, readers, *stale)

    def sweep(self, evaluations: int, backward: bool, threshold: Threshold, stride: float) -> Floats:
        """Improve once, then evaluate. Returns how far values moved in each sweep."""
        movements = np.zeros(1 + evaluations)
        with np.errstate(over="ignore", invalid="ignore"):
            visited = _sweep(self._plan, Batch(self.values, self.values, movements, backward, threshold, stride))
        self.sweeps += visited / len(self._plan.to_improve) + SKIPPING_COST * len(movements)
        return movements

    def improve(self) -> Change:
        """One synchronous sweep over all states, which is what error bounds rest on."""
        self.revisit_all()
        self.values, self.previous = self.previous, self.values
        _sweep(self._plan, Batch(self.previous, self.values, np.zeros(1)))
        self.sweeps += 1
        self.revisit_all()
        change = np.subtract(self.values, self.previous, out=self.previous)
        return Change(change.min(), change.max(), max(self.values.max(), -self.values.min()))

    def revisit_all(self) -> None:
        self._plan.to_improve.fill(True)
        self._plan.to_evaluate.fill(True)


@kernel
def _sweep(plan: Plan, batch: Batch) -> int:
    """Each sweep follows one stretch behind the last, so that it finds its data in the cache. Counts blocks visited."""
    blocks, visited = len(plan.to_improve), 0
    for lead in range(0, blocks + STRETCH * len(batch.movements), STRETCH):
        for sweep in range(len(batch.movements)):
            improves, begin = sweep == 0, lead - STRETCH * sweep
            stale = plan.to_improve if improves else plan.to_evaluate
            for turn in range(max(begin, 0), min(begin + STRETCH, blocks)):
                block = blocks - 1 - turn if batch.backward else turn
                if stale[block]:
                    stale[block] = plan.to_evaluate[block] = False
                    change = _update(plan, batch, block, True) if improves else _update(plan, batch, block, False)
                    visited += 1
                    if change > batch.threshold.absolute:
                        batch.movements[sweep] += change
                        _alert_readers(plan, block)
    return visited


@inline
def _update(plan: Plan, batch: Batch, block: int, improves: bool) -> float:
    """Returns the largest change, beyond the relative threshold."""
    size, largest = min(BLOCK, len(batch.old) - block * BLOCK), 0.0
    # Where actions scatter, take every other state first: the processor need not then wait for a neighbour's value.
    gap = 1 if len(plan.pairs.padded) == 1 else 2
    for phase in range(gap):
        for turn in range((size - phase + gap - 1) // gap):
            offset = size - 1 - turn if gap == 1 and batch.backward else phase + gap * turn
            state = np.uint32(block * BLOCK + offset)
            value = _choose_action(plan, batch.old, state) if improves else row_value(plan.policy, state, batch.old)
            change = value - batch.old[state]
            largest = max(largest, abs(change) - batch.threshold.relative * abs(value))
            overshot = min(value + (batch.stride - 1) * change, max(value, plan.highest))
            batch.new[state] = value if improves else overshot
    return largest


@inline
def _choose_action(plan: Plan, values: Floats, state: Index) -> float:
    best, chosen = -np.inf, 0
    for action in range(plan.n_actions):
        value = row_value(plan.pairs, np.uint32(state * plan.n_actions + action), values)
        chosen = action if value > best else chosen
        best = max(best, value)
    if len(plan.pairs.padded) or plan.actions[state] != chosen:  # to copy a short row costs less than to ask
        plan.actions[state] = chosen
        copy_row(plan.pairs, np.uint32(state * plan.n_actions + chosen), plan.policy, state)
    return (1 - plan.epsilon) * best + plan.epsilon * _mean_value(plan, values, state) if plan.epsilon else best


@inline
def _mean_value(plan: Plan, values: Floats, state: Index) -> float:
    total, n_legal = 0.0, 0
    for pair in range(state * plan.n_actions, (state + 1) * plan.n_actions):
        if plan.pairs.reward[pair] > -np.inf:
            total, n_legal = total + row_value(plan.pairs, pair, values), n_legal + 1
    return total / n_legal


@inline
def _alert_readers(plan: Plan, block: int) -> None:
    for link in range(plan.readers.first[block], plan.readers.first[block + 1]):
        reader = plan.readers.target[link]
        plan.to_improve[reader] = plan.to_evaluate[reader] = True


def _readers(dynamics: Dynamics, blocks: int) -> Links:
    read, reader = np.empty((2, min(len(dynamics.successor) + blocks, blocks**2)), np.uint32)
    count = _list_blocks_read(dynamics, read, reader, np.full(blocks, -1))
    return linking(read[:count], reader[:count], blocks)


@kernel
def _list_blocks_read(dynamics: Dynamics, read: Ints, reader: Ints, last_reader: Ints) -> int:
    count, pairs = 0, BLOCK * dynamics.n_actions
    for block in range(len(last_reader)):
        last_reader[block] = read[count] = reader[count] = block  # a value that overshot must be looked at again
        count += 1
        end = min((block + 1) * pairs, len(dynamics.reward))
        for successor in dynamics.successor[dynamics.first[block * pairs] : dynamics.first[end]]:
            other = successor // BLOCK
            if last_reader[other] != block:
                last_reader[other], read[count], reader[count] = block, other, block
                count += 1
    return count
