"""The shapes around the grid: row and column numbers, wind, the colour bar and the key."""

from collections.abc import Iterator

import numpy as np

from tabrl.model import Cell
from tabrl.views.arrays import clipped, round_step, short
from tabrl.views.cells import FOR_NAMES, Cells
from tabrl.views.colours import AGENT, FAINT, INK, ROUTE, WARNING, Scale
from tabrl.views.shapes import ARROW, DISC, SQUARE, Box, Label, Lines, Shape, Tiles, crosses, stamps, text_width

FONT, LINE, BAR = 12, 22, 130  # pixels


class Pen:
    """Writes a line of text and symbols from left to right."""

    def __init__(self, x: float, y: float, size: float) -> None:
        self.x, self.y, self.size = x, y, size

    def write(self, text: str, colour: str = INK) -> Label:
        label = Label(self.x, self.y, text, self.size, colour, "left")
        self.x += (text_width(text) + 0.9) * self.size
        return label

    def space(self) -> complex:
        """Leave room for a symbol, and return its centre."""
        self.x += 1.4 * self.size
        return complex(self.x - 0.9 * self.size, self.y)


def words(cells: Cells, caption: str | None, grid: Box) -> Iterator[Shape]:
    """The caption above the grid, and the lines below it that say how to read it."""
    picture, size, line = cells.picture, FONT / cells.zoom, LINE / cells.zoom
    lines = iter(grid.top + grid.height + line * (0.75 + np.arange(5)))

    def sentence(text: str, y: float, largest: float, colour: str) -> Label:
        return Label(grid.left, y, text, min(largest, grid.width / (0.92 * text_width(text) or 1)), colour, "left")

    if caption:
        headline, *hints = caption.split("\n")
        yield sentence(headline, grid.top - (1.7 + len(hints)) * line, 1.3 * size, INK)
        for at, hint in enumerate(hints):
            yield sentence(hint, grid.top - (0.7 + len(hints) - at) * line, size, FAINT)
    if any(picture.layout.wind):
        yield from wind(picture.layout.wind, next(lines), size)
    if picture.sheet.guide:
        yield sentence(picture.sheet.guide, next(lines), size, FAINT)
    if picture.scale:
        numbers = picture.numbers if cells.wedges is None else cells.wedges
        yield from colour_bar(picture.scale, numbers, Pen(grid.left, next(lines), size))
    pen = Pen(grid.left, next(lines), size)
    entries = list(key(cells, pen))
    overflow = (pen.x - grid.left - size) / grid.width
    yield from entries if overflow <= 1 else key(cells, Pen(grid.left, pen.y, size / overflow))
    if picture.note:
        yield sentence(picture.note, next(lines), size, INK)


def headings(cells: Cells) -> Iterator[Shape]:
    sheet, size = cells.picture.sheet, 0.9 * FONT / cells.zoom
    rows, columns = sheet.row_names, sheet.column_names
    row_size = min(size, 2.7 * size / (text_width(str(rows[-1])) or 1))
    for row in range(0, len(rows), round_step(1.4 * size)):
        yield Label(-0.5 - 0.7 * size, row, str(rows[row]), row_size, FAINT, "right")
    for column in range(0, len(columns), round_step((text_width(str(columns[-1])) + 0.6) * size)):
        yield Label(column, -0.5 - 1.2 * size, str(columns[column]), size, FAINT)
    for cell, title in sheet.titles.items():
        row, column = sheet.layout.position(cell)
        yield Label(column - 0.5, row, title, min(size, 0.85), INK, "left")


def wind(strengths: tuple[int, ...], y: float, size: float) -> Iterator[Shape]:
    yield Label(-0.5 - size / 4, y, "wind", 0.9 * size, FAINT, "right")
    for column in range(0, len(strengths), round_step(2 * size)):
        if strength := strengths[column]:
            yield stamps(-1j * np.sign(strength) * size * ARROW, complex(column - size / 2, y), INK)
            yield Label(column, y, str(abs(strength)), size, INK, "left")


def colour_bar(scale: Scale, numbers: np.ndarray, pen: Pen) -> Iterator[Shape]:
    slack = 1e-4 * (scale.high - scale.low)  # an exact answer is only so exact
    low = ("≤" if (numbers < scale.low - slack).any() else "") + short(scale.low)
    high = ("≥" if (numbers > scale.high + slack).any() else "") + short(scale.high)
    yield pen.write(f"{scale.title} (log)" if scale.logarithmic else scale.title)
    bar = Box(pen.x + (text_width(low) + 0.4) * pen.size, pen.y - pen.size / 2, BAR / FONT * pen.size, pen.size)
    yield Label(bar.left - 0.4 * pen.size, pen.y, low, pen.size, FAINT, "right")
    yield Tiles(bar, scale.blend(np.linspace(0, scale.high > scale.low, 48))[None])
    yield Label(bar.left + bar.width + 0.4 * pen.size, pen.y, high, pen.size, FAINT, "left")


def key(cells: Cells, pen: Pen) -> Iterator[Shape]:
    """The meaning of each mark that is in use."""
    picture, size = cells.picture, pen.size

    def frame(colour: str, width: float) -> Lines:
        return Lines(pen.space() + 0.8 * size * SQUARE[None], colour, width * size)

    if len(picture.route) > 1:
        yield from (Lines(pen.space() + size * np.array([[-0.3, 0.3]]), ROUTE, size / 2), pen.write(picture.route_name))
    if cells.side == 1 and (picture.kinds == Cell.OBSTACLE).any():
        yield from (frame(WARNING, 0.15), pen.write("obstacle"))
    if cells.dotted:
        yield from (stamps(0.45 * size * DISC, pen.space(), FAINT), pen.write("all tied"))
    if picture.wrong.any():
        yield from (*crosses(pen.space(), size), pen.write("wrong action"))
    if picture.read:
        yield from (frame(INK, 0.15), pen.write("read"))
    if picture.written:
        yield from (frame(AGENT, 0.3), pen.write("updated"))
    if picture.choices.any() and cells.zoom < FOR_NAMES:
        tints = cells.action_colours()
        for action, meaning in picture.sheet.action_key().items() if tints or cells.side == 1 else ():
            if tints:
                yield stamps(size * SQUARE, pen.space(), tints[action])
            yield pen.write(clipped(" ".join(meaning).strip(), 20))
        if tints and not picture.sheet.action_key():
            first, *_, last = (clipped(name, 20) for name in picture.sheet.action_names)
            yield from (stamps(size * SQUARE, pen.space(), tints[0]), pen.write(f"{first}  to"))
            yield from (stamps(size * SQUARE, pen.space(), tints[-1]), pen.write(last))
        if cells.side > 1 and picture.sheet.is_map:
            yield pen.write(f"arrows: chosen in most of {cells.side}x{cells.side} cells", FAINT)
