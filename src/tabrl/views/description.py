"""What a picture shows, cell by cell. Painters read this and decide nothing about its meaning."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tabrl.model import MDP, Cell, Layout
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.views.arrays import World, all_tied, best_in_rows, indices, read_policy, read_q, shaped
from tabrl.views.colours import Scale
from tabrl.views.layers import LAYERS, Exact, layer_numbers
from tabrl.views.sheets import Sheet, sheet_for
lazy from tabrl.views.svg import to_svg

MANY = 8  # with more starts or goals than this, a badge on each would hide the map

type Spot = tuple[int, int | None]  # a cell, and one of its actions or else all of it


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Picture:
    """A grid and what to show on it. Arrays have a row for each cell, counted row by row from the top left."""

    sheet: Sheet
    starts: Ints
    choices: Bools  # (cells, actions): the arrows
    undecided: Bools  # (cells,): every action is tied, so there is a dot and no arrow
    wrong: Bools  # (cells,): some arrow there is not optimal
    numbers: Floats  # (cells,), NaN where there is none
    wedges: Floats | None = None  # (cells, actions), shown in place of the numbers where there is room
    scale: Scale | None = None  # colours the numbers and wedges
    route: Ints
    route_name: str = "route"
    agent_at: int | None = None
    read: tuple[Spot, ...] = ()
    written: tuple[Spot, ...] = ()
    note: str = ""

    @property
    def layout(self) -> Layout:
        return self.sheet.layout

    @property
    def kinds(self) -> Ints:
        return self.layout.cells.ravel()

    @property
    def has_policy(self) -> bool:
        return bool(self.choices.any() or self.undecided.any())

    def values_only(self) -> Picture:
        nowhere = np.zeros_like(self.wrong)
        return replace(self, choices=self.choices & False, undecided=nowhere, wrong=nowhere, route=self.route[:0])

    def policy_only(self) -> Picture:
        return replace(self, numbers=np.full_like(self.numbers, np.nan), wedges=None, scale=None)

    def part(self, rows: range, columns: range) -> Picture:
        """So much of a map."""
        cells = np.ravel_multi_index(np.ix_(rows, columns), self.layout.cells.shape).ravel()
        place = np.full(len(self.kinds), -1)  # of each cell in the part
        place[cells] = np.arange(len(cells))

        def inside(some: Ints) -> Ints:
            return np.asarray(place[some[place[some] >= 0]])

        def lit(spots: tuple[Spot, ...]) -> tuple[Spot, ...]:
            return tuple((int(place[cell]), action) for cell, action in spots if place[cell] >= 0)

        labels = {int(place[cell]): text for cell, text in self.layout.labels.items() if place[cell] >= 0}
        layout = Layout(self.kinds[cells].reshape(len(rows), -1), self.layout.moves, labels)
        return Picture(
            sheet=Sheet(layout, cells, rows, columns),
            starts=inside(self.starts),
            choices=self.choices[cells],
            undecided=self.undecided[cells],
            wrong=self.wrong[cells],
            numbers=self.numbers[cells],
            wedges=None if self.wedges is None else self.wedges[cells],
            scale=self.scale,
            route=inside(self.route),
            agent_at=None if self.agent_at is None or place[self.agent_at] < 0 else int(place[self.agent_at]),
            read=lit(self.read),
            written=lit(self.written),
        )

    def in_blocks(self, tall: int, wide: int) -> Picture:
        """A smaller picture, with one cell for each block of at most so many, showing what holds in most of it."""
        if tall == wide == 1:
            return self
        rows, columns = math.ceil(self.layout.rows / tall), math.ceil(self.layout.columns / wide)
        row = np.arange(self.layout.rows) * rows // self.layout.rows  # evenly, so that no block is a sliver
        column = np.arange(self.layout.columns) * columns // self.layout.columns
        tops, lefts = row.searchsorted(range(rows)), column.searchsorted(range(columns))
        block = (row[:, None] * columns + column).ravel()

        def total(where: Bools, numbers: NDArray[Any] | None = None) -> NDArray[Any]:
            return np.bincount(block[where], None if numbers is None else numbers[where], rows * columns)

        kinds = np.argmax([total(self.kinds == kind) for kind in Cell], axis=0)
        kinds[block[self.route[:-1]]] = Cell.FLOOR
        kinds[block[self.kinds == Cell.GOAL]] = Cell.GOAL
        standing, known = can_stand(kinds), np.isfinite(self.numbers)
        votes = np.stack([total(chosen) for chosen in self.choices.T], axis=1)
        ties = total(self.undecided)
        decided = standing & (votes.sum(axis=1) > ties)
        agreed = 2 * votes.max(axis=1) >= total(self.choices.sum(axis=1) > 0)  # in a maze, an arrow would be noise
        counts = total(known)
        return Picture(
            sheet=replace(
                self.sheet,
                layout=Layout(kinds.reshape(rows, columns), self.layout.moves),
                states=self.sheet.states.reshape(self.layout.cells.shape)[np.ix_(tops, lefts)].ravel(),
                row_names=[self.sheet.row_names[top] for top in tops],
                column_names=[self.sheet.column_names[left] for left in lefts],
                titles={},
            ),
            starts=block[self.starts],
            choices=(votes.argmax(axis=1)[:, None] == np.arange(votes.shape[1])) & (decided & agreed)[:, None],
            undecided=standing & ~decided & (ties > 0),
            wrong=total(self.wrong) > 0,
            numbers=total(known, self.numbers) / np.where(standing & (counts > 0), counts, np.nan),
            scale=self.scale,
            route=block[self.route],
            route_name=self.route_name,
            agent_at=None if self.agent_at is None else int(block[self.agent_at]),
        )

    def _repr_svg_(self) -> str:
        return to_svg(self)

    def __repr__(self) -> str:
        return f"<Picture: {self.layout.rows:,} by {self.layout.columns:,} cells>"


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
    layer: str = "values",
    scale: tuple[float, float] | None = None,
    exact: Exact | None = None,
    read: Iterable[int | tuple[int, int]] = (),
    written: Iterable[int | tuple[int, int]] = (),
) -> Picture:
    """Describe a world, with whatever is known of it. A world that is not a grid becomes a table of its states.

    `q` is (states, actions), with -inf for illegal actions; it supplies `values` and `policy` where they are left out.
    `values` has a number for each state, or for each state and action, which makes wedges.
    `policy` is an action for each state, or a table of flags or probabilities. `route` is a sequence of states.
    `layer` says what the colours show: values, q (wedges), policy (no colours), visits or traces (pass them as
    `values`), error (of the values), or loss (what the chosen action gives up). `scale` fixes the colour bar's ends.
    `exact` is the world's solution; with it, wrong actions are marked.
    `read` and `written` light the states, or (state, action) pairs, that an update used.
    """
    sheet, pairs = sheet_for(world), (world.n_states, world.n_actions)
    legal = world.legal
    choices, table = np.zeros(pairs, bool, order="F"), None
    if q is not None:
        table = read_q(world, q)
        legal, choices = ~np.isneginf(table), best_in_rows(table)
    if policy is not None:
        choices = read_policy(world, policy) & legal
    undecided = all_tied(choices, legal)
    wrong = np.zeros_like(undecided)
    if exact is not None:
        wrong = (choices & (shaped("exact", exact.optimal_actions, pairs) == 0)).any(axis=1) & ~undecided
    given = None if values is None else shaped("values", values, pairs[:1], pairs)
    found = layer_numbers(layer, table, given, choices, exact)
    standing = can_stand(sheet.layout.cells.ravel())
    numbers, wedges = np.full(len(standing), np.nan), None
    if found is not None:
        numbers, wedges = cell_numbers(sheet, found, legal, LAYERS[layer].amount)
    starts = np.flatnonzero(world.start if isinstance(world, MDP) and sheet.is_map else ())
    route = indices("route", route if sheet.is_map else (), world.n_states)
    here = indices("agent_at", () if agent_at is None else agent_at, world.n_states)
    return Picture(
        sheet=sheet,
        starts=starts if len(starts) <= MANY else starts[:0],
        choices=sheet.by_cell(choices & ~undecided[:, None]) & standing[:, None],
        undecided=sheet.by_cell(undecided) & standing,
        wrong=sheet.by_cell(wrong) & standing,
        numbers=numbers,
        wedges=wedges,
        scale=None if found is None else LAYERS[layer].scale(numbers if wedges is None else wedges, scale),
        route=route,
        route_name="route (moves can go astray)" if goes_astray(world, route) else "route",
        agent_at=next(iter(sheet.cells_of(here).tolist()), None),
        read=spots("read", read, world, sheet),
        written=spots("written", written, world, sheet),
        note=f"now in state {world.state_name(int(here[0]))}" if here.size and not sheet.is_map else "",
    )


def goes_astray(world: World, route: Ints) -> bool:
    """Whether moves along a route are left to chance, so that it need not follow the arrows."""
    if not isinstance(world, MDP):
        return False
    pairs = route[:, None] * world.n_actions + np.arange(world.n_actions)
    return bool((world.first[pairs + 1] - world.first[pairs] > 1).any())


def scale_holding(first: ArrayLike, world: World, **exact: Any) -> tuple[float, float]:
    """A scale for a whole run: that of `picture(world, **exact)`, stretched to hold the values that it starts from."""
    scale, values = picture(world, **exact).scale, np.asarray(first)
    assert scale
    return min(scale.low, float(values.min())), max(scale.high, float(values.max()))


def cell_numbers(sheet: Sheet, found: Floats, legal: Bools, amount: bool) -> tuple[Floats, Floats | None]:
    """Each cell's number, and its wedges if there is a number for each action and each action has a direction."""
    hidden = ~can_stand(sheet.layout.cells.ravel())[:, None]
    parts = sheet.by_cell(np.where(legal, found, np.nan) if found.ndim == 2 else found[:, None])
    parts = np.where(hidden | (amount & (parts == 0)), np.nan, parts)
    return np.fmax.reduce(parts, axis=1), parts if found.ndim == 2 and sheet.is_map else None


def spots(name: str, places: Iterable[int | tuple[int, int]], world: World, sheet: Sheet) -> tuple[Spot, ...]:
    found: list[Spot] = []
    for place in places:
        state, action = np.split(np.ravel(place), [1])
        only = next(iter(indices(name, action, world.n_actions).tolist()), None)
        found += [(cell, only) for cell in sheet.cells_of(indices(name, state, world.n_states)).tolist()]
    return tuple(found)
