"""The little grids on which textbooks work out exact values."""

from tabrl.worlds.grids import Grid, Tile
from tabrl.worlds.registry import register


@register("jump-grid")
def jump_grid() -> Grid:
    """The endless 5x5 grid (Sutton & Barto, Example 3.5): A jumps for +10, B for +5, and an edge costs 1."""
    return Grid(
        rows=(".A.B.", ".....", "...b.", ".....", ".a..."),
        legend={
            "A": Tile(start=True, jump="a", reward=10),
            "B": Tile(start=True, jump="b", reward=5),
            **dict.fromkeys(".ab", Tile(start=True)),
        },
        step_reward=0,
        bump_reward=-1,
        gamma=0.9,
    )


@register("corner-grid")
def corner_grid() -> Grid:
    """The 4x4 grid (Sutton & Barto, Example 4.1): from anywhere, reach either of two corners at -1 a step."""
    return Grid(rows=("G...", "....", "....", "...G"), legend={".": Tile(start=True), "G": Tile("goal")}, gamma=1)


@register("four-by-three")
def four_by_three(step_reward: float = -0.04, slip: float = 0.2, charge_exit: bool = False) -> Grid:
    """Russell & Norvig's slippery 4x3 grid, with exits worth +1 and -1.

    As in their 4th edition, a move into an exit pays only that. With `charge_exit` it pays the step reward too, which
    gives the 3rd edition's values.
    """
    charge = step_reward if charge_exit else 0.0
    return Grid(
        rows=("...G", ".#.H", "S..."),
        legend={
            ".": Tile(),
            "S": Tile(start=True),
            "#": Tile("wall"),
            "G": Tile("goal", reward=1 + charge),
            "H": Tile("hole", reward=-1 + charge),
        },
        step_reward=step_reward,
        slip=slip,
        gamma=1,
    )
