"""Editing a grid: brushes, wind, size and undo."""

import string
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tabrl import views, worlds
from tabrl.agents import Option
from tabrl.errors import InputError
from tabrl.lab.state.limits import MOST_SIDE, check_grid
from tabrl.lab.state.session import Session
from tabrl.model import MDP, Cell
from tabrl.planning import Solution, reachable, route
from tabrl.worlds import Grid, Tile

MOST_UNDOS = 200
SIDE = Option(at_least=1, at_most=MOST_SIDE)
REWARD = Option(at_least=-10_000, at_most=10_000)
WIND = Option(at_least=-9, at_most=9)

type Position = tuple[int, int]


@dataclass(frozen=True)
class Brush:
    letters: str  # those that it would like on the map
    tile: Tile | None  # None for wind, which belongs to a column
    amount: float | None = None  # the reward or strength that it begins with, if it takes one


BRUSHES = {
    "wall": Brush("#", Tile("wall")),
    "floor": Brush(".", Tile()),
    "cliff": Brush("C", Tile("cliff"), -100),
    "hole": Brush("H", Tile("hole"), -10),
    "goal": Brush("G", Tile("goal"), 10),
    "reward": Brush("R", Tile(), -5),
    "start": Brush("S", Tile(start=True)),
    "wind": Brush("", None, 1),
}


class Painter:
    """An edit that would break the world raises InputError, and is not made."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.brush = "wall"
        self.amounts = {name: brush.amount for name, brush in BRUSHES.items() if brush.amount is not None}
        self._before: deque[Grid | None] = deque(maxlen=MOST_UNDOS)
        self._latest: Grid | None = None  # what the last edit made; with any other grid, there is nothing to undo
        self._tip: Position | None = None
        self._stroke_saved = False

    @property
    def grid(self) -> Grid:
        return worlds.grid_of(self.session.world)

    @property
    def can_undo(self) -> bool:
        return bool(self._before) and self._latest is self.session.choices.grid

    def set_brush(self, brush: str) -> None:
        self.brush = brush

    def set_amount(self, amount: object) -> None:
        wind = self.brush == "wind"
        self.amounts[self.brush] = WIND.read("wind", amount, int) if wind else REWARD.read("reward", amount, float)

    def begin_stroke(self) -> None:
        """One undo takes a stroke back."""
        self._tip, self._stroke_saved = None, False

    def press(self, cell: Position) -> None:
        self.begin_stroke()
        self.drag(cell)

    def drag(self, cell: Position) -> None:
        """Paint on to a cell, through those that a quick hand has jumped over."""
        tip, self._tip = self._tip or cell, cell
        cells = np.linspace(tip, cell, 1 + np.abs(np.subtract(cell, tip)).max()).round().astype(int)
        for row, column in cells[cell != tip :].tolist():
            self._edit(painted(self.grid, (row, column), self.brush, self.amounts.get(self.brush)), in_stroke=True)

    def set_slip(self, slip: object) -> None:
        self._edit(replace(self.grid, slip=Option().read("slip", slip, float)))

    def set_step_reward(self, reward: object) -> None:
        self._edit(replace(self.grid, step_reward=REWARD.read("The step reward", reward, float)))

    def resize(self, rows: object = None, columns: object = None) -> None:
        height, width = _cells(self.grid).shape
        height = height if rows is None else SIDE.read("rows", rows, int)
        self._edit(resized(self.grid, height, width if columns is None else SIDE.read("columns", columns, int)))

    def undo(self) -> None:
        if self.can_undo:
            self.session.choose(grid=self._before[-1])
            self._before.pop()
            self._latest = self.session.choices.grid

    def _edit(self, grid: Grid, in_stroke: bool = False) -> None:
        if grid == self.grid:
            return
        check_grid(grid)
        if walled_off(worlds.model_of(grid)) and not walled_off(self.session.world):
            raise InputError(
                "That would cut the start off from every goal, so it was not done. Open another way first."
            )
        if not self.can_undo:
            self._before.clear()
        before = self.session.choices.grid
        self.session.choose(grid=grid)
        if not (in_stroke and self._stroke_saved):
            self._before.append(before)
        self._latest, self._stroke_saved = grid, in_stroke


def solution_picture(best: Solution, cursor: Position | None) -> views.Picture:
    world, layout = best.world, best.world.layout
    inside = layout and cursor and cursor[0] < layout.rows and cursor[1] < layout.columns
    at = cursor[0] * layout.columns + cursor[1] if layout and cursor and inside else None
    way = route(world, np.where(best.optimal_actions, 1.0, 0.0)).states
    return views.picture(world, values=best.values, policy=best.optimal_actions, route=way, agent_at=at)


def warning(world: MDP) -> str:
    if not isinstance(world.grid, Grid):
        return f"{world.name} is not made from a map, so it cannot be painted. Choose a grid world, such as cliff."
    return "No goal can be reached from the start." if walled_off(world) else ""


def walled_off(world: MDP) -> bool:
    """Whether there are goals, and no way to any of them."""
    assert world.layout
    goals = world.layout.cells.ravel() == Cell.GOAL
    from_reachable = reachable(world)[world.origins()]
    return bool(goals.any() and not goals[world.next_state[from_reachable]].any())


def painted(grid: Grid, cell: Position, brush: str, amount: float | None) -> Grid:
    """The start brush moves the start. Wind takes the whole column."""
    (row, column), tile, cells = cell, BRUSHES[brush].tile, _cells(grid)
    if row >= cells.shape[0] or column >= cells.shape[1]:  # it was resized since the click
        return grid
    if tile is None:
        wind = list(grid.wind or [0] * cells.shape[1])
        wind[column] = int(amount or 0)
        return replace(grid, wind=tuple(wind) if any(wind) else ())
    starts = _where(grid, "start")
    if tile.start:
        floor, grid = _letter_for(grid, Tile(), ".")
        cells[starts] = floor
    elif starts[cell] and starts.sum() == 1:
        raise InputError("That would leave no start, so it was not done. Move the start first, with its brush.")
    if brush == "reward" and amount is not None and amount < grid.step_reward:
        tile = Tile("obstacle")  # which is drawn with a frame
    cells[cell], grid = _letter_for(grid, replace(tile, reward=amount), BRUSHES[brush].letters)
    return replace(grid, rows=tuple(map("".join, cells)))


def resized(grid: Grid, rows: int, columns: int) -> Grid:
    """Grow or shrink at the bottom and the right. A goal or start that would be cut off moves to the new edge."""
    floor, grid = _letter_for(grid, Tile(), ".")
    old, new = _cells(grid), np.full((rows, columns), floor)
    new[: old.shape[0], : old.shape[1]] = old[:rows, :columns]
    for row, column in (*np.argwhere(_where(grid, "goal")), *np.argwhere(_where(grid, "start"))):
        new[min(row, rows - 1), min(column, columns - 1)] = old[row, column]
    wind = (*grid.wind, *[0] * columns)[:columns] if grid.wind else ()
    return replace(grid, rows=tuple(map("".join, new)), wind=wind)


def _cells(grid: Grid) -> Any:
    return np.array([list(row) for row in grid.rows])


def _where(grid: Grid, what: str) -> Any:
    letters = [letter for letter, tile in grid.legend.items() if (tile.start if what == "start" else tile.kind == what)]
    return np.isin(_cells(grid), letters)


def _letter_for(grid: Grid, tile: Tile, wish: str) -> tuple[str, Grid]:
    """A letter that means the tile, and the grid with it in its legend. A teleport's target must stay unique."""
    targets = {each.teleport or each.jump for each in grid.legend.values()}
    for letter, meaning in grid.legend.items():
        if meaning == tile and letter not in targets:
            return letter, grid
    taken = targets | set("".join(grid.rows))
    for letter in wish + string.digits + string.ascii_uppercase:
        if letter not in taken:
            return letter, replace(grid, legend={**grid.legend, letter: tile})
    raise InputError("The map has too many different kinds of cell. Use a reward that is already on it.")
