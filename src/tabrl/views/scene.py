"""Turns a picture into shapes, with as much detail as its size leaves legible."""

import math
from collections.abc import Iterator

import numpy as np

from tabrl.model import Cell
from tabrl.model.arrays import Floats, Ints
from tabrl.views import colours
from tabrl.views.arrays import short
from tabrl.views.colours import Pixels, code, ink_on, rgb
from tabrl.views.description import MANY_STARTS, Picture, can_stand
from tabrl.views.shapes import Box, Label, Lines, Polygons, Scene, Shape, Tiles

# Sizes in pixels
FONT = 12
LEFT, TOP, RIGHT, LINE = 34, 20, 8, 22  # the margins, and the height of a line below the grid
LARGEST_CELL = 88
CELL_FOR_TEXT = 26
CELL_FOR_ARROWS = 11
BLOCK = 22  # the room for each arrow where cells are too small to have their own
NARROWEST = 300

# Outlines, as x + iy about a cell's centre
ARROW = np.array([0.5, 0.1 + 0.27j, 0.1 + 0.07j, -0.5 + 0.07j, -0.5 - 0.07j, 0.1 - 0.07j, 0.1 - 0.27j])
DISC = np.exp(2j * np.pi * np.arange(24) / 24) / 2
SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) / 2  # overlaps itself, to close its corner


def compose(picture: Picture, width: float, height: float) -> Scene:
    """Lay a picture out to fit in so many pixels."""
    rows, columns = picture.layout.cells.shape
    below = LINE * (0.3 + any(picture.layout.wind) + 1.5)
    zoom = min(max(width - LEFT - RIGHT, 40) / columns, max(height - TOP - below, 40) / rows, LARGEST_CELL)
    fill = fills(picture)
    shapes: list[Shape] = [Tiles(Box(-0.5, -0.5, columns, rows), fill.reshape(rows, columns, 3))]
    shapes += [*rules(picture, zoom), *route(picture, zoom), *arrows(picture, fill, zoom)]
    shapes += writing(picture, fill, zoom) if zoom >= CELL_FOR_TEXT else landmarks(picture, zoom)
    shapes += [*agent(picture, zoom), *edges(picture, zoom), *footer(picture, zoom)]
    across = max(columns + (LEFT + RIGHT) / zoom, NARROWEST / zoom)
    return Scene(shapes, Box(-0.5 - LEFT / zoom, -0.5 - TOP / zoom, across, rows + (TOP + below) / zoom), zoom)


def centres(picture: Picture, cells: Ints) -> np.ndarray:
    row, column = np.divmod(cells, picture.layout.columns)
    return np.asarray(column + 1j * row)


def points(outlines: np.ndarray) -> Floats:
    return np.stack([outlines.real, outlines.imag], axis=-1)


def stamps(outline: np.ndarray, places: np.ndarray, colour: Pixels) -> Polygons:
    return Polygons(points(places[:, None] + outline), np.broadcast_to(colour, (len(places), 3)))


def fills(picture: Picture) -> Pixels:
    fill = rgb(*(colours.TERRAIN[kind] for kind in Cell))[picture.kinds]
    if picture.scale:
        known = ~np.isnan(picture.numbers)
        fill[known] = picture.scale.colours(picture.numbers[known])
    return fill


def rules(picture: Picture, zoom: float) -> Iterator[Shape]:
    """The lines between cells, and a frame in each obstacle, which keeps its colour free for a value."""
    rows, columns = picture.layout.cells.shape
    detailed = zoom >= CELL_FOR_ARROWS
    across = [(1j * y, columns + 1j * y) for y in range(0, rows + 1, 1 if detailed else rows)]
    down = [(x, x + 1j * rows) for x in range(0, columns + 1, 1 if detailed else columns)]
    yield Lines(points(np.array(across + down) - 0.5 - 0.5j), colours.RULE, 1 / zoom)
    if detailed:
        obstacles = centres(picture, np.flatnonzero(picture.kinds == Cell.OBSTACLE))
        yield Lines(points(obstacles[:, None] + 0.93 * SQUARE), colours.WARNING, 0.06)


def route(picture: Picture, zoom: float) -> Iterator[Shape]:
    if len(picture.route) > 1:
        yield Lines(points(centres(picture, picture.route)[None]), colours.ROUTE, max(0.22, 2.5 / zoom))


def block_side(zoom: float) -> int:
    return 1 if zoom >= CELL_FOR_ARROWS else math.ceil(BLOCK / zoom)


def arrows(picture: Picture, fill: Pixels, zoom: float) -> Iterator[Shape]:
    """One arrow lies across its cell, and tied ones fan out from the centre. Beside a number they keep to the edge."""
    if not picture.choices.any() and not picture.undecided.any():
        return
    side = block_side(zoom)
    shown = picture.in_blocks(side)
    rows, columns = picture.layout.cells.shape
    places = centres(shown, np.arange(len(shown.kinds))) * side + (side - 1) * (0.5 + 0.5j)
    places = np.minimum(places.real, columns - 1) + 1j * np.minimum(places.imag, rows - 1)
    ink = ink_on(fill[places.imag.astype(int) * columns + places.real.astype(int)])
    ink[shown.route] = rgb(colours.INK) if side == 1 and len(shown.route) > 1 else ink[shown.route]
    numbered = picture.scale is not None and zoom >= CELL_FOR_TEXT
    tied = shown.choices.sum(axis=1) > 1
    for (down, right), chosen in zip(picture.layout.moves, shown.choices.T, strict=True):
        heading = side * np.exp(1j * math.atan2(down, right))
        if down == right == 0:
            ring = points(places[chosen, None] + side * (0.74 if numbered else 0.3) * np.tile(DISC, 2)[:26])
            yield Lines(ring, colours.INK, 0.05 * side)
        elif numbered:
            reach = 0.4 / max(abs(heading.real), abs(heading.imag))
            yield stamps(heading * (reach + np.array([0.07, -0.06 + 0.1j, -0.06 - 0.1j])), places[chosen], ink[chosen])
        else:
            yield stamps(heading * 0.58 * ARROW, places[chosen & ~tied], ink[chosen & ~tied])
            yield stamps(heading * 0.42 * (ARROW + 0.45), places[chosen & tied], ink[chosen & tied])
    if not numbered:
        yield stamps(0.12 * side * DISC, places[shown.undecided], rgb(colours.FAINT))


def writing(picture: Picture, fill: Pixels, zoom: float) -> Iterator[Shape]:
    """Numbers, the names of special cells, and the world's own labels."""
    starts, standing = set(picture.starts.tolist()), can_stand(picture.kinds)
    size = min(0.3, 1.25 * FONT / zoom)
    for cell, ink in enumerate(map(code, ink_on(fill))):
        y, x = picture.layout.position(cell)
        kind, label = Cell(picture.kinds[cell]), picture.layout.labels.get(cell, "")
        if not standing[cell]:
            lines = [text for text in ("" if kind == Cell.WALL else kind.name.lower(), label) if text]
            for at, text in enumerate(lines):
                yield Label(x, y + 1.15 * size * (at - (len(lines) - 1) / 2), text, size, ink)
            continue
        if not math.isnan(picture.numbers[cell]):
            text = short(picture.numbers[cell])
            yield Label(x, y, text, min(size, (1.1 if picture.choices.any() else 1.45) / len(text)), ink)
        if cell in starts:
            yield Label(x - 0.42, y - 0.3, "S", 0.9 * size, ink, "left")
        if label:
            yield Label(x + 0.42, y + 0.31, label, 0.8 * size, ink, "right")


def landmarks(picture: Picture, zoom: float) -> Iterator[Shape]:
    """Starts and goals as badges that stay visible however small the cells are."""
    goals = np.flatnonzero(picture.kinds == Cell.GOAL)
    for letter, cells, colour in ("S", picture.starts, colours.PAPER), ("G", goals, colours.TERRAIN[Cell.GOAL]):
        if len(cells) <= MANY_STARTS:
            places = centres(picture, cells)
            yield stamps(17 / zoom * DISC, places, rgb(colours.INK))
            yield stamps(15 / zoom * DISC, places, rgb(colour))
            yield from (Label(place.real, place.imag, letter, 11 / zoom, colours.INK) for place in places)


def agent(picture: Picture, zoom: float) -> Iterator[Shape]:
    """A ring, so that what the cell says can still be read."""
    if picture.agent_at is not None:
        ring = points(centres(picture, np.array([[picture.agent_at]])) + max(0.78, 12 / zoom) * np.tile(DISC, 2)[:26])
        yield Lines(ring, colours.PAPER, max(0.14, 5 / zoom))
        yield Lines(ring, colours.AGENT, max(0.09, 3 / zoom))


def edges(picture: Picture, zoom: float) -> Iterator[Shape]:
    """Row and column numbers."""
    rows, columns = picture.layout.cells.shape
    size = 0.9 * FONT / zoom
    for row in range(0, rows, round_step(1.4 * FONT / zoom)):
        yield Label(-0.5 - 9 / zoom, row, str(row), size, colours.FAINT, "right")
    for column in range(0, columns, round_step((len(str(columns)) + 1) * 0.7 * FONT / zoom)):
        yield Label(column, -0.5 - 13 / zoom, str(column), size, colours.FAINT)


def round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20... that is at least `least`."""
    return int(next(step * 10**power for power in range(10) for step in (1, 2, 5) if step * 10**power >= least))


def footer(picture: Picture, zoom: float) -> Iterator[Shape]:
    """The wind under each column, then the colour bar or a key to the marks."""
    layout, size, line = picture.layout, FONT / zoom, LINE / zoom
    y = layout.rows - 0.5 + 0.7 * line
    if any(layout.wind):
        yield Label(-0.5 - 2 / zoom, y, "wind", 0.9 * size, colours.FAINT, "right")
        for column in range(0, layout.columns, round_step(2 * size)):
            if strength := layout.wind[column]:
                yield Label(column, y, str(abs(strength)), size, colours.INK, "left")
                yield stamps(
                    -1j * np.sign(strength) * size * ARROW, np.array([column - size / 2 + 1j * y]), rgb(colours.INK)
                )
        y += line
    if scale := picture.scale:
        left, length = -0.5 + (len(scale.title) * 0.6 + 1.5) * size, 170 / zoom
        yield Label(-0.5, y, scale.title, size, colours.INK, "left")
        yield Tiles(Box(left, y - size / 2, length, size), scale.colours(np.linspace(scale.low, scale.high, 64))[None])
        low = short(scale.low) + (" or less" if (picture.numbers < scale.low).any() else "")
        high = short(scale.high) + (" or more" if (picture.numbers > scale.high).any() else "")
        yield Label(left, y + 1.2 * size, low, 0.9 * size, colours.FAINT, "left")
        yield Label(left + length, y + 1.2 * size, high, 0.9 * size, colours.FAINT, "right")
        return
    x = -0.5
    if len(picture.route) > 1:
        yield Lines(np.array([[(x + size / 4, y), (x + 1.5 * size, y)]]), colours.ROUTE, size / 2)
        yield Label(x + 2.1 * size, y, "route", size, colours.INK, "left")
        x += 6.2 * size
    if picture.undecided.any():
        yield stamps(0.45 * size * DISC, np.array([x + size / 2 + 1j * y]), rgb(colours.FAINT))
        yield Label(x + 1.2 * size, y, "all tied", size, colours.INK, "left")
    if (side := block_side(zoom)) > 1 and picture.choices.any():
        yield Label(
            -0.5, y + 1.3 * size, f"arrows: the commonest in {side}x{side} cells", 0.9 * size, colours.FAINT, "left"
        )
