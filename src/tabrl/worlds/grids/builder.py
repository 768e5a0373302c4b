"""From a grid's description to its model, for all cells at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabrl.model import MDP, Cell, Layout
from tabrl.model.arrays import Bools, Ints, hand_over, offsets
from tabrl.model.limits import check_size
from tabrl.worlds.grids.description import KINDS, MOVES, Grid, Tile

MAX_LABELLED_CELLS = 10_000  # on a larger map nobody could read them

Step = tuple[int, int, int]  # rows down, columns right, and the gust
Columns = dict[str, Any]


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
        return np.array([read(tile) for tile in self._tiles], dtype)[self._tile_of]

    def links(self, read: Callable[[Tile], str | None]) -> Ints:
        """For each cell, the state that its teleport or jump leads to, or -1."""
        return self.each(lambda tile: self.letters.find(letter) if (letter := read(tile)) else -1, np.int32)


def build(grid: Grid) -> MDP:
    cells = Cells(grid)
    branches = [_branches(grid, *MOVES[move]) for move in grid.moves]
    steps = [step for chances in branches for step in chances]
    check_size(grid.name, len(cells.letters), len(branches), len(cells.letters) * len(steps))
    reached = {step: _reach(grid, cells, step) for step in set(steps)}
    outcomes = _arrive(grid, cells, np.stack([reached[step] for step in steps], axis=1), steps)
    outcomes["probability"] = np.tile([p for chances in branches for p in chances.values()], (len(cells.letters), 1))
    action_starts = offsets(np.array([len(chances) for chances in branches]))[:-1]
    kept = _keep(cells, outcomes, action_starts)
    world = MDP(
        n_actions=len(branches),
        **_flatten(grid, cells, outcomes, kept, action_starts),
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


def _arrive(grid: Grid, cells: Cells, reached: Ints, steps: list[Step]) -> Columns:
    """What happens on reaching cells, as (states, branches) arrays."""
    own_reward = cells.each(lambda tile: grid.step_reward if tile.reward is None else tile.reward, float)
    jump, teleport = cells.links(lambda tile: tile.jump), cells.links(lambda tile: tile.teleport)
    reward = np.where(jump < 0, own_reward, grid.step_reward)[reached]
    hazard = np.isin(cells.kind, [Cell.CLIFF, Cell.HOLE, Cell.OBSTACLE])[reached]
    stayed = reached == np.arange(len(reached), dtype=np.int32)[:, None]
    if grid.bump_reward is not None:
        reward[stayed & [step[:2] != (0, 0) for step in steps]] = grid.bump_reward
    if (teleport >= 0).any():
        reached = np.where((teleport[reached] < 0) | stayed, reached, teleport[reached])
    jumping = jump >= 0
    reached[jumping], reward[jumping], hazard[jumping] = jump[jumping, None], own_reward[jumping, None], False
    return {"next_state": reached, "reward": reward, "terminated": cells.terminal[reached], "hazard": hazard}


def _keep(cells: Cells, outcomes: Columns, action_starts: Ints) -> Bools:
    """Which branches are kept. A wall has none, and each action at an end stays there for nothing."""
    fixed = ~cells.each(lambda tile: tile.can_leave)
    ends = np.flatnonzero(cells.terminal & fixed)
    at_rest = {"probability": 1, "next_state": ends[:, None], "reward": 0, "terminated": True, "hazard": False}
    for name, value in at_rest.items():
        outcomes[name][ends] = value
    kept = np.ones(outcomes["next_state"].shape, bool)
    kept[ends] = False
    kept[np.ix_(ends, action_starts)] = True
    kept[(cells.kind == Cell.WALL) & fixed] = False
    return kept


def _flatten(grid: Grid, cells: Cells, outcomes: Columns, kept: Bools, action_starts: Ints) -> Columns:
    """The MDP's outcome arrays, in which a fall from a cliff becomes one outcome for each start."""
    first = offsets(np.add.reduceat(kept, action_starts, axis=1, dtype=np.int32).ravel())
    flat = {name: outcomes.pop(name)[kept] for name in list(outcomes)}  # popped, to free each as it is copied
    if (restarts := (cells.kind == Cell.CLIFF) & ~cells.terminal).any():
        starts, falls = np.flatnonzero(cells.start), restarts[flat["next_state"]]
        check_size(grid.name, len(kept), len(action_starts), len(falls) + int(falls.sum()) * (len(starts) - 1))
        if len(starts) > 1:
            repeats = np.where(falls, len(starts), 1)
            flat = {name: np.repeat(column, repeats) for name, column in flat.items()}
            first, falls = offsets(repeats)[first], np.repeat(falls, repeats)
        flat["next_state"][falls] = np.tile(starts, falls.sum() // len(starts))
        flat["probability"][falls] /= len(starts)
    return {name: hand_over(column) for name, column in {"first": first, **flat}.items()}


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
