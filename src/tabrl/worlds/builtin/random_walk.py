"""The random walks of Sutton & Barto's Examples 6.2 and 7.1."""

from tabrl.model.checks import whole
from tabrl.model.limits import check_size
from tabrl.worlds.grids import Grid, Tile
from tabrl.worlds.registry import register


@register("random-walk")
def random_walk(states: int = 5, left: float = 0.0) -> Grid:
    """A corridor, entered in the middle, whose right exit pays 1. Under the random policy it is a random walk.

    `left` is what the left exit pays. The long walk has 19 states and a left exit of -1.
    """
    states = whole("states", states, 1)
    check_size("random-walk", states + 2, 2)
    return Grid(
        rows=("L" + "S".center(states, ".") + "R",),
        legend={".": Tile(), "S": Tile(start=True), "L": Tile("hole", reward=left), "R": Tile("goal", reward=1)},
        moves=("left", "right"),
        step_reward=0,
        gamma=1,
    )
