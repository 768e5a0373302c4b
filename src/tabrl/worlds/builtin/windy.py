"""The windy grid (Sutton & Barto, Example 6.5 and Exercises 6.9 and 6.10)."""

from tabrl.worlds.grids import EIGHT_MOVES, FOUR_MOVES, Grid
from tabrl.worlds.registry import register


@register("windy")
def windy(kings: bool = False, stay: bool = False, gusts: bool = False) -> Grid:
    """Cross a grid at -1 a step, while a wind blows upward through its middle.

    `kings` adds the diagonal moves and `stay` a move that goes nowhere. With `gusts`, a wind is as often one stronger,
    or one weaker, as it is itself.
    """
    return Grid(
        rows=("..........",) * 3 + ("S......G..",) + ("..........",) * 3,
        moves=(EIGHT_MOVES if kings else FOUR_MOVES) + (("stay",) if stay else ()),
        wind=(0, 0, 0, 1, 1, 1, 2, 2, 1, 0),
        gust=2 / 3 if gusts else 0,
        gamma=1,
    )
