"""From a grid's description to its model, for all cells at once."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabrl.model import MDP, Cell, Layout
from tabrl.model.arrays import Bools, Ints, hand_over, offsets, owners
from tabrl.model.limits import check_size
from tabrl.worlds.grids.description import KINDS, MOVES, Grid, Tile

MAX_LABELLED_CELLS = 10_000  # on a larger map nobody could read them
BLOCK = 2**15
WALLED, AT_REST, MOVING = range(3)  # the roles of a cell: no actions, actions that stay, and real moves

type Step = tuple[int, int, int]  # rows down, columns right, and the gust
type Columns = dict[str, Any]


class Cells:
    """A grid's tiles, looked up by state."""

    def __init__(self, grid: Grid) -> None:
        self.shape = len(grid.rows), len(grid.rows[0])
        self.letters = "".join(grid.rows)
        legend = dict(sorted(grid.legend.items()))
        codes = np.frombuffer(self.letters.encode("utf-32-le"), "<u4")
        self._tiles = list(legend.values())
        self._tile_of = np.searchsorted([ord(letter) for letter in legend], codes)
        self.kind = self.each(lambda tile: KINDS[tile.kind], np.int8)
        self.terminal = self.each(lambda tile: tile.terminal)
        self.start = self.each(lambda tile: tile.start)

    def each(self, read: Callable[[Tile], Any], dtype: Any = bool) -> NDArray[Any]:
        return np.array([read(tile) for tile in self._tiles], dtype).take(self._tile_of)

    def links(self, read: Callable[[Tile], str | None]) -> Ints:
        """For each cell, the state that its teleport or jump leads to, or -1."""
        return self.each(lambda tile: self.letters.find(letter) if (letter := read(tile)) else -1, np.int32)


def build(grid: Grid) -> MDP:
    cells = Cells(grid)
    branches = [_branches(grid, *MOVES[move]) for move in grid.moves]
    check_size(grid.name, len(cells.letters), len(branches), len(cells.letters) * sum(map(len, branches)))
    outcomes = _restart_after_falls(grid, cells, _outcomes(grid, cells, branches))
    for column in outcomes.values():
        hand_over(column)
    world = MDP(
        n_actions=len(branches),
        **outcomes,
        start=cells.start / cells.start.sum(),
        name=grid.name,
        gamma=grid.gamma,
        time_limit=grid.time_limit,
        action_names=grid.moves,
        layout=Layout(
            cells.kind.reshape(cells.shape), tuple(MOVES[move] for move in grid.moves), _labels(grid, cells), grid.wind
        ),
    )
    vars(world)["grid"] = grid
    return world


def _branches(grid: Grid, down: int, right: int) -> dict[Step, float]:
    """The steps that aiming one way can become, and the chance of each."""
    ways = {(down, right): 1.0}
    if down or right:
        ways = {(-right, down): grid.slip / 2, (down, right): 1 - grid.slip, (right, -down): grid.slip / 2}
    gusts = {-1: grid.gust / 2, 0: 1 - grid.gust, 1: grid.gust / 2}
    return {(*way, gust): p * q for way, p in ways.items() for gust, q in gusts.items() if p * q > 0}


def _reach(grid: Grid, cells: Cells, step: Step) -> Ints:
    """The cell that a step reaches from each cell. Walls stop the move and the wind; edges clip their sum."""
    down, right, gust = step
    height, width = cells.shape
    rows, columns = np.indices(cells.shape, np.int32, sparse=True)
    wind = np.array(grid.wind or [0], np.int32)
    wind += gust * (wind != 0)
    is_wall = cells.kind == Cell.WALL

    def state(row: Ints, column: Ints) -> Ints:
        return np.clip(row, 0, height - 1) * width + np.clip(column, 0, width - 1)

    pushes = [(down, right)] + [(-np.sign(wind) * (abs(wind) > done), 0) for done in range(abs(wind).max())]
    for push_down, push_right in pushes:
        free = ~is_wall[state(rows + push_down, columns + push_right)] if is_wall.any() else np.True_
        rows, columns = rows + free * np.int32(push_down), columns + free * np.int32(push_right)
    return state(rows, columns).ravel()


def _reach_all(grid: Grid, cells: Cells, steps: list[Step]) -> Ints:
    """(states, steps), working out each distinct step once."""
    reached = np.empty((len(steps), len(cells.letters)), np.int32)
    for step in set(steps):
        reached[[step == other for other in steps]] = _reach(grid, cells, step)
    return reached.T


def _outcomes(grid: Grid, cells: Cells, branches: list[dict[Step, float]]) -> Columns:
    """The MDP's outcome arrays. A wall has no actions, and each action at an end stays there for nothing."""
    steps = [*chances for chances in branches]
    fixed = ~cells.each(lambda tile: tile.can_leave)
    role = np.select([(cells.kind == Cell.WALL) & fixed, cells.terminal & fixed], [WALLED, AT_REST], MOVING)
    first, kept = _places(role, branches)

    def for_each_outcome(by_step: list[Any]) -> NDArray[Any]:
        return np.asarray(np.broadcast_to(by_step, kept.shape)[kept])

    @cache
    def origin() -> Ints:
        """The state that each outcome leaves. It is large, and only the rarer rules need it."""
        return owners(first[:: len(branches)])

    own_reward = cells.each(lambda tile: grid.step_reward if tile.reward is None else tile.reward, float)
    jump, teleport = cells.links(lambda tile: tile.jump), cells.links(lambda tile: tile.teleport)
    is_hazard = cells.each(lambda tile: tile.kind in ("cliff", "hole", "obstacle"))
    reached = _reach_all(grid, cells, steps)[kept]
    reward, hazard = _looked_up(reached, np.where(jump < 0, own_reward, grid.step_reward), is_hazard)
    probability = for_each_outcome([*chances.values() for chances in branches])

    if grid.bump_reward is not None:
        reward[(reached == origin()) & for_each_outcome([step[:2] != (0, 0) for step in steps])] = grid.bump_reward
    if (teleport >= 0).any():
        reached = np.where((teleport[reached] < 0) | (reached == origin()), reached, teleport[reached])
    if (jump >= 0).any():
        left = origin()[jumps := (jump >= 0)[origin()]]
        reached[jumps], reward[jumps], hazard[jumps] = jump[left], own_reward[left], False
    ends = np.flatnonzero(role == AT_REST)[:, None]
    rests = first[ends * len(branches)] + np.arange(len(branches))
    reached[rests], reward[rests], hazard[rests], probability[rests] = ends, 0, False, 1
    return {
        "first": first,
        "probability": probability,
        "next_state": reached,
        "reward": reward,
        "terminated": _looked_up(reached, cells.terminal)[0],
        "hazard": hazard,
    }


def _places(role: Ints, branches: list[dict[Step, float]]) -> tuple[Ints, Bools]:
    """Where each state and action's outcomes begin, and which of all (states, steps) are outcomes."""
    widths = np.array(list(map(len, branches)), np.int8)
    counts = np.array([0 * widths, widths > 0, widths])  # for each role, each action's number of outcomes
    kept = np.concatenate(list(map(np.arange, widths))) < counts.repeat(widths, axis=1)
    return offsets(counts.take(role, axis=0)), kept.take(role, axis=0)


def _looked_up(states: Ints, *tables: NDArray[Any]) -> list[NDArray[Any]]:
    """Each `table[states]`, but twice as fast: in blocks, so that the indices stay in the processor's cache."""
    found = [np.empty(len(states), table.dtype) for table in tables]
    for begin in range(0, len(states), BLOCK):
        indices = states[begin : begin + BLOCK].astype(np.intp)
        for table, values in zip(tables, found, strict=True):
            table.take(indices, out=values[begin : begin + BLOCK], mode="wrap")  # "raise" would copy
    return found


def _restart_after_falls(grid: Grid, cells: Cells, outcomes: Columns) -> Columns:
    """A fall from a cliff becomes one outcome for each start."""
    if not (restarts := (cells.kind == Cell.CLIFF) & ~cells.terminal).any():
        return outcomes
    starts, falls = np.flatnonzero(cells.start), restarts[outcomes["next_state"]]
    if len(starts) > 1:
        repeats, first = np.where(falls, len(starts), 1), outcomes.pop("first")
        check_size(grid.name, len(restarts), len(grid.moves), int(repeats.sum()))
        outcomes = {name: np.repeat(column, repeats) for name, column in outcomes.items()}
        outcomes["first"], falls = offsets(repeats)[first], np.repeat(falls, repeats)
    outcomes["next_state"][falls] = np.tile(starts, falls.sum() // len(starts))
    outcomes["probability"][falls] /= len(starts)
    return outcomes


def _labels(grid: Grid, cells: Cells) -> dict[int, str]:
    if len(cells.letters) > MAX_LABELLED_CELLS:
        return {}
    texts = {
        letter: f"{tile.reward:+g}"
        for letter, tile in grid.legend.items()
        if tile.reward not in (None, 0, grid.step_reward) and tile.kind not in ("wall", "cliff")
    }
    for letter, tile in grid.legend.items():
        if target := tile.teleport or tile.jump:
            texts |= {letter: letter, target: target}
    return {state: texts[letter] for state, letter in enumerate(cells.letters) if letter in texts}
