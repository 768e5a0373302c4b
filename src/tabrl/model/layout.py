"""Where a grid world's states lie."""

from dataclasses import dataclass, field
from enum import IntEnum

from tabrl.model.arrays import Ints


class Cell(IntEnum):
    """What stands in a cell. The numbers are stored in files, so they never change."""

    FLOOR = 0
    WALL = 1
    CLIFF = 2
    HOLE = 3
    OBSTACLE = 4  # can be entered, at a price
    GOAL = 5


@dataclass(frozen=True, eq=False)
class Layout:
    """A grid with one state for each cell, numbered row by row from the top left."""

    cells: Ints  # (rows, columns) of Cell
    moves: tuple[tuple[int, int], ...]  # for each action, the (row, column) step that it aims for
    labels: dict[int, str] = field(default_factory=dict)  # a few characters to show in a state's cell, such as "+10"
    wind: tuple[int, ...] = ()  # for each column, how many cells it blows upward

    @property
    def rows(self) -> int:
        return int(self.cells.shape[0])

    @property
    def columns(self) -> int:
        return int(self.cells.shape[1])

    def position(self, state: int) -> tuple[int, int]:
        return divmod(int(state), self.columns)
