"""Random mazes."""

import numpy as np

from tabrl.model.arrays import Ints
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
    cells[_doors((size + 1) // 2, random)] = b"."
    between_rooms = np.add.outer(np.arange(size), np.arange(size)) % 2 == 1
    cells[between_rooms & (random.random(cells.shape) < number("loops", loops, 0, 1))] = b"."
    cells[-2 + size % 2, -1] = b"."  # with an even size, the corner lies outside the last room
    cells[0, 0], cells[-1, -1] = b"S", b"G"
    return Grid(
        rows=tuple(row.tobytes().decode() for row in cells),
        legend={".": Tile(), "S": Tile(start=True), "G": Tile("goal"), "#": Tile("wall")},
        slip=slip,
    )


def _doors(side: int, random: np.random.Generator) -> tuple[Ints, Ints]:
    """The rows and columns of doors that join all the rooms without a loop: a depth-first walk."""
    width = side + 2  # rooms are numbered row by row, inside a border that counts as visited
    unvisited = np.pad(np.ones((side, side), bool), 1).ravel().tolist()
    luck = iter(random.random(side * side).tolist())
    path, left, entered = [width + 1], [], []
    while path:
        here = path[-1]
        unvisited[here] = False
        if new := [room for room in (here - width, here + width, here - 1, here + 1) if unvisited[room]]:
            path.append(new[int(next(luck) * len(new))])
            left.append(here)
            entered.append(path[-1])
        else:
            path.pop()
    rows, columns = np.divmod(np.array([left, entered], int), width)
    return (rows - 1).sum(axis=0), (columns - 1).sum(axis=0)
