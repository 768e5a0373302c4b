"""The small grid with obstacles that many first courses use."""

from typing import Any

from tabrl.errors import InputError
from tabrl.model.checks import brief, whole
from tabrl.model.limits import check_size
from tabrl.worlds.grids import Grid, Tile
from tabrl.worlds.registry import register

OBSTACLES = ((1, 1), (2, 3), (3, 1))


@register("gridworld")
def gridworld(size: int = 5, obstacles: Any = OBSTACLES, blocking: bool = False, slip: float = 0.0) -> Grid:
    """Cross a square from corner to corner for +10, at -1 a step. Obstacles cost -5, or block the way."""
    size = whole("size", size, 2)
    check_size("gridworld", size * size, 4)
    if obstacles is OBSTACLES:
        obstacles = [cell for cell in OBSTACLES if max(cell) < size and cell != (size - 1, size - 1)]
    cells = [["."] * size for _ in range(size)]
    cells[0][0], cells[-1][-1] = "S", "G"
    for row, column in _positions(obstacles, size):
        if cells[row][column] in "SG":
            raise InputError(f"The obstacle at ({row}, {column}) is on the start or the goal. Move it.")
        cells[row][column] = "X"
    return Grid(
        rows=tuple(map("".join, cells)),
        legend={
            ".": Tile(),
            "S": Tile(start=True),
            "G": Tile("goal", reward=10),
            "X": Tile("wall") if blocking else Tile("obstacle", reward=-5),
            "#": Tile("wall"),
        },
        slip=slip,
        gamma=0.9,
    )


def _positions(obstacles: Any, size: int) -> list[tuple[int, int]]:
    try:
        pairs = [(row, column) for row, column in (() if obstacles is None else obstacles)]
    except TypeError, ValueError:
        wanted = "a list of (row, column), such as [(1, 1), (2, 3)]"
        raise InputError(f"obstacles must be {wanted}, not {brief(obstacles)}.") from None
    return [
        (whole("An obstacle's row", r, 0, size - 1), whole("An obstacle's column", c, 0, size - 1)) for r, c in pairs
    ]
