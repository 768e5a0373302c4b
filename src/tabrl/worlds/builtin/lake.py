"""Frozen lakes of any size, under FrozenLake's rules."""

from dataclasses import replace

import numpy as np

from tabrl.model.checks import number, whole
from tabrl.model.limits import check_size
from tabrl.worlds.grids import Grid, Tile
from tabrl.worlds.registry import register


@register("lake")
def lake(
    size: int = 8,
    holes: float = 0.2,
    seed: int = 0,
    slip: float = 2 / 3,
    goal_reward: float = 1.0,
    hole_reward: float = 0.0,
    step_reward: float = 0.0,
) -> Grid:
    """A random slippery lake with holes, and always a way across."""
    size = whole("size", size, 2)
    check_size("lake", size * size, 4)
    random = np.random.default_rng(whole("seed", seed, 0))
    cells = np.where(random.random((size, size)) < number("holes", holes, 0, 1), b"H", b"F")
    downward = random.permutation(np.arange(2 * size - 2) % 2)
    cells[np.cumsum(downward), np.cumsum(1 - downward)] = b"F"
    cells[0, 0], cells[-1, -1] = b"S", b"G"
    rows = tuple(row.tobytes().decode() for row in cells)
    return replace(lake_rules(slip, goal_reward, hole_reward, step_reward), rows=rows)


def lake_rules(slip: float, goal_reward: float, hole_reward: float, step_reward: float) -> Grid:
    return Grid(
        rows=("SG",),
        legend={"S": Tile(start=True), "F": Tile(), "H": Tile("hole", hole_reward), "G": Tile("goal", goal_reward)},
        moves=("left", "down", "right", "up"),
        step_reward=step_reward,
        slip=slip,
    )
