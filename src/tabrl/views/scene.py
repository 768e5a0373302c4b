"""Turns a picture into shapes, with as much detail as its size leaves legible."""

import math
from dataclasses import dataclass
from typing import Any

from tabrl.views import margins
from tabrl.views.cells import FOR_ARROWS, FOR_TEXT, Cells
from tabrl.views.description import Picture
from tabrl.views.shapes import Box, Scene, Shape, moved

# In pixels
WIDTH, HEIGHT = 900, 640
LEFT, RIGHT = 38, 10
LARGEST_CELL = 96
SMALLEST_GRID = 40
NARROWEST, NARROWEST_TABLE, NARROWEST_CAPTION = 330, 495, 560  # so that the words have room
BETWEEN_STRIPS = 34


@dataclass(frozen=True)
class Strip:
    """Part of a grid, and where its first cell lies."""

    rows: range
    columns: range
    place: complex = 0


@dataclass(frozen=True)
class Arrangement:
    strips: list[Strip]  # just one, unless a long thin map is cut up
    zoom: float
    box: Box
    inside: Box  # the strips, and the width that words may take


def compose(
    picture: Picture, width: float = WIDTH, height: float = HEIGHT, caption: str | None = None, tight: bool = False
) -> Scene:
    """Lay a picture out within so many pixels. The cells lie in the same place whichever layer is shown.

    `tight` gives that up, and keeps no room for a colour bar or a note that this picture does not have.
    """
    page = arrange(picture, width, height, caption, tight)
    whole = Cells(picture, page.zoom)
    shapes: list[Shape] = []
    for strip in page.strips:
        cells = whole if len(page.strips) == 1 else Cells(picture.part(strip.rows, strip.columns), page.zoom)
        shapes += [moved(shape, strip.place) for shape in (*cells.shapes(), *margins.headings(cells))]
    return Scene([*shapes, *margins.words(whole, caption, page.inside)], page.box, page.zoom)


def cell_at(picture: Picture, x: float, y: float, **options: Any) -> tuple[int, int] | None:
    """The (row, column) under a click, or None outside the grid.

    `x` and `y` are shares of the image's width and height, from its top left. `options` are those it was painted with.
    """
    page = arrange(picture, **options)
    for strip in page.strips:
        at = complex(page.box.left + x * page.box.width, page.box.top + y * page.box.height) - strip.place
        row, column = strip.rows.start + round(at.imag), strip.columns.start + round(at.real)
        if row in strip.rows and column in strip.columns:
            return row, column
    return None


def arrange(
    picture: Picture, width: float = WIDTH, height: float = HEIGHT, caption: str | None = None, tight: bool = False
) -> Arrangement:
    is_table = not picture.sheet.is_map
    above = margins.LINE * (1.1 if caption is None else 2.4 + caption.count("\n"))
    unused = (picture.scale is None) + (is_table and not picture.note)
    below = margins.LINE * (2.3 + any(picture.layout.wind) + 2 * is_table - tight * unused)
    strips, zoom = _cut(picture, max(width - LEFT - RIGHT, SMALLEST_GRID), max(height - above - below, SMALLEST_GRID))
    wide = strips[-1].place.real + len(strips[0].columns)
    tall = strips[-1].place.imag + len(strips[0].rows)
    least = min(width, NARROWEST_CAPTION if caption is not None else NARROWEST_TABLE if is_table else NARROWEST)
    spare = max(round((least - LEFT - RIGHT - wide * zoom) / 2 - 0.5), 0) / zoom  # on each side of a narrow grid
    inside = Box(-0.5 - spare, -0.5, wide + 2 * spare, tall)
    corner = inside.left - LEFT / zoom, inside.top - round(above) / zoom
    box = Box(*corner, inside.width + (LEFT + RIGHT) / zoom, tall + (above + below) / zoom)
    return Arrangement(strips, zoom, box, inside)


def _cut(picture: Picture, width: float, height: float) -> tuple[list[Strip], float]:
    """The strips, and the pixels to a cell. A map is cut up, like a long line of text, if that rescues its arrows."""
    rows, columns = picture.layout.cells.shape
    lying = columns >= rows
    long, short, along, across = (columns, rows, width, height) if lying else (rows, columns, height, width)

    def zoom_at(length: int) -> float:
        count = math.ceil(long / length)
        zoom = min(along / length, (across - BETWEEN_STRIPS * (count - 1)) / (count * short), LARGEST_CELL)
        return int(zoom) if zoom >= 8 else zoom  # whole pixels keep the lines between cells even

    length = long
    if zoom_at(long) < FOR_ARROWS and picture.sheet.is_map and not any(picture.layout.wind):
        lengths = (10 * math.ceil(long / count / 10) for count in range(1, 2 + int(across // BETWEEN_STRIPS)))
        best = max(lengths, key=lambda length: min(zoom_at(length), FOR_TEXT))
        length = best if zoom_at(best) >= 2 * zoom_at(long) else long
    zoom = zoom_at(length)
    parts = [range(first, min(first + length, long)) for first in range(0, long, length)]
    pitch = short + BETWEEN_STRIPS / zoom
    if lying:
        return [Strip(range(rows), part, 1j * at * pitch) for at, part in enumerate(parts)], zoom
    return [Strip(part, range(columns), at * pitch) for at, part in enumerate(parts)], zoom
