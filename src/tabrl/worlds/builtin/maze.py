"""Random mazes."""

import numpy as np

from tabrl.model.checks import number, whole
from tabrl.model.limits import check_size
from tabrl.worlds.grids import Grid, Tile
from tabrl.worlds.registry import register


@register("maze")
def maze(size: int = 11, seed: int = 0, loops: float = 0.0, slip: float = 0.0) -> Grid:
    """A random maze at -1 a step, with one way through. `loops` is the share of spare walls knocked out."""
    size = whole("size", size, 2)
    check_size("maze", size * size, 4)
    random = np.random.default_rng(whole("seed", seed, 0))
    cells = np.full((size, size), b"#")
    cells[::2, ::2] = b"."  # the rooms; between two of them stands a wall or a door
    for (row, column), (other_row, other_column) in _doors((size + 1) // 2, random):
        cells[row + other_row, column + other_column] = b"."
    between_rooms = np.add.outer(np.arange(size), np.arange(size)) % 2 == 1
    cells[between_rooms & (random.random(cells.shape) < number("loops", loops, 0, 1))] = b"."
    cells[-2 + size % 2, -1] = b"."  # with an even size, the corner lies outside the last room
    cells[0, 0], cells[-1, -1] = b"S", b"G"
    return Grid(
        rows=tuple(row.tobytes().decode() for row in cells),
        legend={".": Tile(), "S": Tile(start=True), "G": Tile("goal"), "#": Tile("wall")},
        slip=slip,
    )


def _doors(side: int, random: np.random.Generator) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """Pairs of neighbouring rooms that join them all without a loop: a depth-first walk."""
    doors, path, visited = [], [(0, 0)], {(0, 0)}
    luck = iter(random.random(side * side).tolist())
    while path:
        row, column = path[-1]
        around = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
        if new := [room for room in around if 0 <= room[0] < side and 0 <= room[1] < side and room not in visited]:
            room = new[int(next(luck) * len(new))]
            doors.append((path[-1], room))
            visited.add(room)
            path.append(room)
        else:
            path.pop()
    return doors
