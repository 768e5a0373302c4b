"""Turns a picture into shapes, with as much detail as its size leaves legible."""

from typing import Any

from tabrl.views import margins
from tabrl.views.cells import Cells
from tabrl.views.description import Picture
from tabrl.views.shapes import Box, Scene

# In pixels
WIDTH, HEIGHT = 900, 640
LEFT, RIGHT = 38, 10
LARGEST_CELL = 96
SMALLEST_GRID = 40
NARROWEST = 330


def compose(
    picture: Picture, width: float = WIDTH, height: float = HEIGHT, caption: str | None = None, tight: bool = False
) -> Scene:
    """Lay a picture out within so many pixels. The cells lie in the same place whichever layer is shown.

    `tight` gives that up, and keeps no room for a colour bar or a note that this picture does not have.
    """
    rows, columns = picture.layout.cells.shape
    above = margins.LINE * (1.1 if caption is None else 2.4 + caption.count("\n"))
    unused = (picture.scale is None) + (not picture.sheet.is_map and not picture.note)
    below = margins.LINE * (2.3 + any(picture.layout.wind) + 2 * (not picture.sheet.is_map) - tight * unused)
    room = max(width - LEFT - RIGHT, SMALLEST_GRID), max(height - above - below, SMALLEST_GRID)
    zoom = min(room[0] / columns, room[1] / rows, LARGEST_CELL)
    if zoom >= 8:
        zoom = int(zoom)  # whole pixels keep the lines between cells even
    least = width if caption is not None else min(width, NARROWEST * (1 if picture.sheet.is_map else 1.5))
    across = max(columns * zoom + LEFT + RIGHT, least)
    cells = Cells(picture, zoom)
    shapes = [*cells.shapes(), *margins.shapes(cells, caption, (across - LEFT - RIGHT) / zoom)]
    box = Box(-0.5 - LEFT / zoom, -0.5 - round(above) / zoom, across / zoom, rows + (above + below) / zoom)
    return Scene(shapes, box, zoom)


def cell_at(picture: Picture, x: float, y: float, **options: Any) -> tuple[int, int] | None:
    """The (row, column) under a click, or None outside the grid.

    `x` and `y` are shares of the image's width and height, from its top left. `options` are those it was painted with.
    """
    box = compose(picture, **options).box
    row, column = round(box.top + y * box.height), round(box.left + x * box.width)
    return (row, column) if 0 <= row < picture.layout.rows and 0 <= column < picture.layout.columns else None
