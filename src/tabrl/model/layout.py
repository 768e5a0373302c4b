"""Where a grid world's states lie."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from tabrl.errors import InputError
from tabrl.model.arrays import Ints, hand_over
from tabrl.model.checks import whole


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

    def __post_init__(self) -> None:
        cells = np.asarray(self.cells)
        if cells.ndim != 2 or cells.dtype.kind not in "iu" or not np.isin(cells, list(Cell)).all():
            raise InputError("A layout's cells must be rows and columns of Cell values.")
        if len(self.wind) not in (0, cells.shape[1]):
            raise InputError(f"wind has {len(self.wind)} numbers. It needs one for each of {cells.shape[1]} columns.")
        vars(self).update(
            cells=hand_over(cells.astype(np.int8)),
            moves=tuple((whole("A move", down), whole("A move", right)) for down, right in self.moves),
            labels={whole("A labelled state", s, 0, cells.size - 1): str(text) for s, text in self.labels.items()},
            wind=tuple(whole("wind", strength) for strength in self.wind),
        )

    @property
    def rows(self) -> int:
        return int(self.cells.shape[0])

    @property
    def columns(self) -> int:
        return int(self.cells.shape[1])

    def position(self, state: int) -> tuple[int, int]:
        return divmod(int(state), self.columns)
