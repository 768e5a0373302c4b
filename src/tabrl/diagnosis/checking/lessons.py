"""Updates, each with the step that it learns from."""

from functools import cached_property

import numpy as np

from tabrl.diagnosis.checking.arrays import spread, starts, times_before
from tabrl.diagnosis.checking.fitting import Changes
from tabrl.diagnosis.checking.record import Array
from tabrl.diagnosis.checking.run import Run

PRECISION = {"float32": 5e-7, "float16": 2e-3}
DIVERGED = 1e30  # beyond this, arithmetic soon overflows


class Lessons:
    def __init__(self, run: Run, updates: Array, steps: Array, pooled: bool = False) -> None:
        """A pooled update learns at once from all of an episode's visits to its cell."""
        self.pooled = pooled
        usable = np.abs(run.updates["new"][updates]) < DIVERGED
        self.run, self.updates, self.steps = run, updates[usable], steps[usable]
        self.sides = run.updates["side"][self.updates].astype(int)
        self._rows: dict[tuple[bool, bool], Array] = {}

    @cached_property
    def changes(self) -> Changes:
        run, updates = self.run, self.updates
        state, action = run.cell_state[updates], run.cell_action[updates]
        old, new = run.updates["old"][updates], run.updates["new"][updates]
        old = np.where(np.isnan(old), run.default, old)
        cell = state * len(run.actions) + action
        clocks = {"episodes": run.episode[self.steps], "visits": times_before(cell * 2 + self.sides) + 1}
        clocks |= {"steps": np.arange(len(updates)), "visits to the state": times_before(state) + 1}
        if self.pooled:
            order, visits = np.argsort(cell, kind="stable"), np.bincount(run.visit)[run.visit[self.steps]]
            so_far = np.cumsum(visits[order])
            so_far -= np.maximum.accumulate(np.where(starts(cell[order]), so_far - visits[order], 0))
            clocks["visits"] = so_far[np.argsort(order)] / visits
        if self.sides.any():
            clocks["visits to either table"] = times_before(cell) + 1
        precision = PRECISION.get(run.table.dtype, 1e-11)
        grain = precision * 1e-2 * np.abs(run.steps["reward"]).max() + _rounding(new[new != old])
        by_episode = run.pairing is not None and run.pairing.by_episode
        return Changes(old, new, ~run.ends[self.steps] | by_episode, clocks, precision, grain)

    def states(self, own: bool) -> Array:
        return self.run.cell_state[self.updates] if own else self.run.next_state[self.steps]

    def rows(self, own: bool, other_side: bool = False) -> Array:
        """The next state's row, or the state's own, as each update found it."""
        if (own, other_side) not in self._rows:
            self._rows[own, other_side] = self.run.history.rows(self.sides ^ other_side, self.states(own), self.updates)
        return self._rows[own, other_side]


def _rounding(values: Array) -> float:
    """How far off a value can be, if the program rounds all of them to a few decimal places."""
    some = values[spread(len(values), 1000)]
    digits = next((digits for digits in range(9) if np.array_equal(np.round(some, digits), some)), 0)
    return 0.51 * 10.0**-digits if digits >= 3 and len(np.unique(some)) > 50 else 0.0
