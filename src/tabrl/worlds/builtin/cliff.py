"""Cliff walking (Sutton & Barto, Example 6.6): the shortest route runs along the edge."""

from dataclasses import replace

from tabrl.worlds.grids import Grid, Tile
from tabrl.worlds.registry import register


@register("cliff")
def cliff(slip: float = 0.0) -> Grid:
    """Walk along a cliff at -1 a step. A fall pays -100 and goes back to the start."""
    return Grid(
        rows=("............",) * 3 + ("SCCCCCCCCCCG",),
        legend={
            ".": Tile(),
            "S": Tile(start=True),
            "C": Tile("cliff", reward=-100),
            "G": Tile("goal", can_leave=True),  # as in CliffWalking-v1
            "#": Tile("wall"),
        },
        moves=("up", "right", "down", "left"),
        slip=slip,
        gamma=0.9,
    )


@register("cliff-fatal")
def cliff_fatal(slip: float = 0.0) -> Grid:
    """The cliff as it is often told: a fall pays -100 and ends the episode, and the goal step pays 0."""
    grid = cliff(slip)
    return replace(grid, legend={**grid.legend, "C": Tile("cliff", -100, ends=True), "G": Tile("goal", reward=0)})
