"""What a picture shows, cell by cell. Painters read this and decide nothing about its meaning."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tabrl.errors import InputError
from tabrl.model import MDP, Cell, Layout
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.views.arrays import World, all_tied, greedy, indices, read_policy, shaped
from tabrl.views.colours import Scale, span

MANY_STARTS = 8  # with more than this, marking each would hide the map


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Picture:
    """A grid and what to show on it. Arrays have a row for each cell, counted row by row from the top left."""

    layout: Layout
    starts: Ints
    choices: Bools  # (cells, actions): the arrows
    undecided: Bools  # (cells,): every action is tied, so there is a dot and no arrow
    numbers: Floats  # (cells,), NaN where there is none
    scale: Scale | None  # colours the numbers
    route: Ints
    agent_at: int | None

    @cached_property
    def kinds(self) -> Ints:
        return self.layout.cells.ravel()

    def in_blocks(self, side: int) -> Picture:
        """A smaller picture, with one cell for each `side` by `side` block, showing what is commonest there."""
        if side == 1:
            return self
        rows, columns = -(-self.layout.rows // side), -(-self.layout.columns // side)
        row, column = np.indices(self.layout.cells.shape).reshape(2, -1) // side
        block = row * columns + column

        def total(weights: NDArray[Any]) -> Floats:
            return np.bincount(block, weights, rows * columns).astype(float)

        kinds = np.argmax([total(self.kinds == kind) for kind in Cell], axis=0)
        crossed = block[self.route[:-1]]
        kinds[crossed] = Cell.FLOOR
        kinds[block[self.kinds == Cell.GOAL]] = Cell.GOAL
        votes = np.stack([total(chosen) for chosen in self.choices.T], axis=1)
        standing = can_stand(kinds)
        decided = standing & (votes.max(axis=1) > 0)
        known = np.isfinite(self.numbers)
        counts = np.where(standing, total(known), 0)
        return Picture(
            layout=Layout(kinds.reshape(rows, columns), self.layout.moves),
            starts=block[self.starts],
            choices=(votes.argmax(axis=1)[:, None] == np.arange(votes.shape[1])) & decided[:, None],
            undecided=standing & ~decided & (total(self.undecided) > 0),
            numbers=total(np.where(known, self.numbers, 0)) / np.where(counts, counts, np.nan),
            scale=self.scale,
            route=block[self.route],
            agent_at=None if self.agent_at is None else int(block[self.agent_at]),
        )


def can_stand(kinds: Ints) -> Bools:
    return np.asarray((kinds == Cell.FLOOR) | (kinds == Cell.OBSTACLE))


def picture(
    world: World,
    *,
    q: ArrayLike | None = None,
    values: ArrayLike | None = None,
    policy: ArrayLike | None = None,
    route: ArrayLike = (),
    agent_at: int | None = None,
    scale: tuple[float, float] | None = None,
) -> Picture:
    """Describe a world, with whatever is known of it.

    `q` is (states, actions), with -inf for illegal actions; it supplies `values` and `policy` where they are left out.
    `policy` is an action for each state, or a table of flags or probabilities. `route` is a sequence of states.
    `scale` fixes the lowest and highest number on the colour bar.
    """
    if world.layout is None:
        raise InputError("This world is not a grid, so it has no map. Show its Q table instead.")
    states, actions = world.n_states, world.n_actions
    standing = can_stand(world.layout.cells.ravel())
    legal = world.legal if isinstance(world, MDP) else np.ones((states, actions), bool)
    choices, numbers = np.zeros((states, actions), bool), np.full(states, np.nan)
    if q is not None:
        table = np.where(legal, shaped("q", q, (states, actions)), -np.inf)
        legal = ~np.isneginf(table)
        choices, numbers = greedy(table), np.where(legal.any(axis=1), table.max(axis=1), np.nan)
    if policy is not None:
        choices = read_policy(world, policy) & legal
    if values is not None:
        numbers = shaped("values", values, (states,))
    numbers = np.where(standing, numbers, np.nan)
    undecided = all_tied(choices, legal) & standing
    starts = np.flatnonzero(world.start if isinstance(world, MDP) else ())
    return Picture(
        layout=world.layout,
        starts=starts if len(starts) <= MANY_STARTS else starts[:0],
        choices=choices & (standing & ~undecided)[:, None],
        undecided=undecided,
        numbers=numbers,
        scale=None if q is None and values is None else Scale("value", *(scale or span(numbers))),
        route=indices("route", route, states),
        agent_at=None if agent_at is None else int(indices("agent_at", agent_at, states)[0]),
    )
