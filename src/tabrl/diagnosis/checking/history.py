"""The table as it stood before any update."""

import numpy as np

from tabrl.diagnosis.checking.arrays import in_order, starts
from tabrl.diagnosis.checking.record import UNKNOWN, Array


class History:
    def __init__(self, initial: Array, cells: tuple[Array, Array, Array], old: Array, new: Array) -> None:
        """`initial` is (sides, states, actions), and `cells` gives each update's place in it."""
        self.shape, self.count = initial.shape, len(new)
        flat = np.ravel_multi_index(cells, self.shape)
        order = in_order(flat)
        self._cells, self._new = flat[order], new[order]
        self._stamps = self._cells * (self.count + 1) + order
        firsts = order[starts(self._cells)]
        self.first_update = np.full(self.shape, self.count)
        self.first_update.flat[flat[firsts]] = firsts
        self.initial = initial.copy()
        existed = firsts[~np.isnan(old[firsts])]
        self.initial.flat[flat[existed]] = old[existed]
        self.tried = np.asarray((self.first_update < self.count).any(axis=0))  # (states, actions)

    def rows(self, sides: Array | int, states: Array, before: Array | int) -> Array:
        """Each state's values just before the update of that number; NaN for a state that is not known."""
        _, n_states, n_actions = self.shape
        row = sides * n_states + np.maximum(states, 0)
        order = in_order(row)  # searches are far quicker in order
        times = np.broadcast_to(before, row.shape)[order]
        values = np.empty((n_actions, len(row)))
        for action in range(n_actions):
            cells = row[order] * n_actions + action
            latest = np.searchsorted(self._stamps, cells * (self.count + 1) + times) - 1
            written = (latest >= 0) & (self._cells[latest] == cells)
            values[action, order] = np.where(written, self._new[latest], self.initial.ravel()[cells])
        values[:, states == UNKNOWN] = np.nan
        return values.T

    def acted_on(self, states: Array, before: Array | int) -> Array:
        """The rows that an agent chooses by: for a double table, the mean of its sides."""
        return np.mean([self.rows(side, states, before) for side in range(self.shape[0])], axis=0)
