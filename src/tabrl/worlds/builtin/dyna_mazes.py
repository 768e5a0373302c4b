"""The mazes of Sutton & Barto's chapter 8. Only the goal pays."""

from collections.abc import Iterable

from tabrl.model.checks import whole
from tabrl.model.limits import check_size
from tabrl.worlds.grids import Grid, Tile
from tabrl.worlds.registry import register

LEGEND = {
    ".": Tile(),
    "S": Tile(start=True),
    "G": Tile("goal", reward=1),
    "#": Tile("wall"),
    "+": Tile("wall", can_leave=True),  # it may have risen under the agent
}
DYNA = (".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", ".........")


@register("dyna-maze")
def dyna_maze(scale: int = 1) -> Grid:
    """The maze on which Dyna is shown (Sutton & Barto, Example 8.1). `scale` splits each cell into a square of them."""
    scale = whole("scale", scale, 1)
    check_size("dyna-maze", len("".join(DYNA)) * scale**2, 4)
    finer = "\n".join("".join(cell * scale for cell in row) for row in DYNA for _ in range(scale))
    before, start, after = finer.partition("S")
    return _maze((before + start + after.replace("S", ".")).splitlines())


@register("blocking-maze")
def blocking_maze(changed: bool = False) -> Grid:
    """A wall with a gap on the right (Sutton & Barto, Example 8.2). Once `changed`, the gap is on the left."""
    return _behind(".#######+" if changed else "########.")


@register("shortcut-maze")
def shortcut_maze(changed: bool = False) -> Grid:
    """A wall with a gap on the left (Sutton & Barto, Example 8.3). Once `changed`, a shortcut opens on the right."""
    return _behind(".#######." if changed else ".########")


def _behind(wall: str) -> Grid:
    return _maze(["........G", ".........", ".........", wall, ".........", "...S....."])


def _maze(rows: Iterable[str]) -> Grid:
    return Grid(rows=tuple(rows), legend=LEGEND, step_reward=0, gamma=0.95)
