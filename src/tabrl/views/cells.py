"""The shapes inside the grid."""

import math
from collections.abc import Iterator

import numpy as np

from tabrl.model import Cell
from tabrl.model.arrays import Ints
from tabrl.views import colours
from tabrl.views.arrays import clipped, short
from tabrl.views.colours import Pixels, code, ink_on, rgb
from tabrl.views.description import MANY, Picture, can_stand
from tabrl.views.shapes import (
    ARROW,
    DISC,
    POINTER,
    SQUARE,
    Box,
    Label,
    Lines,
    Points,
    Shape,
    Tiles,
    crosses,
    stamps,
    text_width,
)

# The pixels that a cell needs before it shows each thing
FOR_ARROWS, FOR_WEDGES, FOR_TEXT, FOR_WEDGE_TEXT, FOR_NAMES = 11, 14, 26, 52, 70
BLOCK = 26  # the pixels given to each arrow where cells are too small to have their own
LARGEST_TEXT = 16


class Cells:
    """A picture at `zoom` pixels to a cell."""

    def __init__(self, picture: Picture, zoom: float) -> None:
        self.picture, self.layout, self.zoom = picture, picture.layout, zoom
        self.side = 1 if zoom >= FOR_ARROWS else math.ceil(BLOCK / zoom)
        self.blocks = picture.in_blocks(self.side, self.side) if picture.has_policy else picture
        self.wedges = picture.wedges if zoom >= FOR_WEDGES else None
        # Where a wedge is missing, the floor would pass for the lowest value.
        self.greyed = picture.wedges is not None and picture.scale is not None and not picture.scale.amount
        self.numbered = picture.scale is not None and self.wedges is None and zoom >= FOR_TEXT
        self.headings = [complex(right, down) / (math.hypot(down, right) or 1) for down, right in self.layout.moves]
        self.diagonal = any(down and right for down, right in self.layout.moves)
        self.size = min(0.29, LARGEST_TEXT / zoom)
        self.fill = self.fills(picture)
        self.ink = ink_on(self.fill)
        self.walked = (
            picture.route[can_stand(picture.kinds[picture.route])] if len(picture.route) > 1 else picture.route[:0]
        )
        self.ink[self.walked] = rgb(colours.INK)

    def shapes(self) -> Iterator[Shape]:
        rows, columns = self.layout.cells.shape
        yield Tiles(Box(-0.5, -0.5, columns, rows), self.fill.reshape(rows, columns, 3))
        yield from self.wedge_colours()
        yield from self.rules()
        yield from self.route()
        yield from self.lights()
        yield from self.agent() if self.side == 1 else ()
        yield from self.arrows()
        if self.zoom >= FOR_TEXT:
            yield from self.names()
            yield from self.numbers()
        else:
            yield from self.landmarks()
        yield from self.agent() if self.side > 1 else ()  # where cells are tiny, a badge would hide it
        if not self.picture.sheet.is_map and self.side == 1:
            yield from self.actions()
        yield from self.wrong_marks()

    def centres(self, cells: Ints) -> Points:
        row, column = np.divmod(cells, self.layout.columns)
        return np.asarray(column + 1j * row)

    def block_centres(self) -> Points:
        def middles(cells: int, blocks: int) -> Points:
            return (np.arange(blocks) + 0.5) * cells / blocks - 0.5

        down, across = map(middles, self.layout.cells.shape, self.blocks.layout.cells.shape, strict=True)
        return np.ravel(across + 1j * down[:, None])

    def fills(self, picture: Picture) -> Pixels:
        terrain = rgb(*(colours.TERRAIN[kind] for kind in Cell))
        if self.side > 1 and (picture.has_policy or picture.scale or len(picture.route)):  # so that these stand out
            terrain = np.where(np.arange(len(Cell))[:, None] == Cell.GOAL, terrain, terrain // 3 + 166)
        fill = terrain.take(picture.kinds, axis=0)
        if self.greyed:
            fill[picture.kinds == Cell.FLOOR] = rgb(colours.UNKNOWN)
        if picture.scale and self.wedges is None:
            known = ~np.isnan(picture.numbers)
            fill[known] = picture.scale.colours(picture.numbers[known])
        if not picture.sheet.is_map:
            fill[picture.kinds == Cell.WALL] = rgb(colours.PAPER)
            if tints := self.action_colours():
                decided = picture.choices.sum(axis=1) == 1
                fill[decided] = rgb(*tints)[picture.choices[decided].argmax(axis=1)]
        return fill

    def action_colours(self) -> tuple[str, ...]:
        """Where actions have no arrows, and colour is not needed for numbers, each action has one."""
        count = len(self.picture.sheet.action_names)
        return () if self.picture.scale else colours.for_actions(count)

    def wedge(self, action: int) -> Points:
        """The part of a cell that lies in an action's direction, or the middle for one that stays put."""
        if not self.headings[action]:
            return 0.36 * DISC
        rim = self.headings[action] * np.exp(1j * np.pi / (8 if self.diagonal else 4) * np.array([-1, 0, 1]))
        return np.array([0, *(to_edge(point) for point in rim), 0])

    def wedge_colours(self) -> Iterator[Shape]:
        if self.wedges is None or self.picture.scale is None:
            return
        for action in np.argsort(np.equal(self.headings, 0), kind="stable").tolist():  # the middle goes on top
            cells = np.flatnonzero(~np.isnan(self.wedges[:, action]))
            wedges = stamps(
                self.wedge(action), self.centres(cells), self.picture.scale.colours(self.wedges[cells, action])
            )
            yield from (wedges, Lines(wedges.points, colours.RULE, 0.6 / self.zoom))

    def rules(self) -> Iterator[Shape]:
        """The lines between cells, and a frame in each obstacle, which keeps its colour free for a value."""
        rows, columns = self.layout.cells.shape
        if self.side > 1:
            frame = (SQUARE.real + 0.5) * columns + 1j * (SQUARE.imag + 0.5) * rows - 0.5 - 0.5j
            yield Lines(frame[None], colours.RULE, 1 / self.zoom)
            return
        shown = self.centres(np.flatnonzero(self.picture.sheet.states >= 0))[:, None]
        colour, width = (colours.PAPER, 2) if self.greyed and self.wedges is not None else (colours.RULE, 1)
        yield Lines(shown + SQUARE, colour, width / self.zoom)
        obstacles = self.centres(np.flatnonzero(self.picture.kinds == Cell.OBSTACLE))[:, None]
        yield Lines(obstacles + 0.93 * SQUARE, colours.WARNING, 0.05)

    def route(self) -> Iterator[Shape]:
        """A band from cell to cell, which widens behind numbers. A jump, as from the cliff to the start, is thin."""
        route = self.picture.route
        places, width = self.centres(route), max(0.2, 3 / self.zoom)
        if (self.picture.kinds == Cell.WALL).any():  # keep to a maze's passages
            width = min(width, max(1, 1.5 / self.zoom))
        steps = np.stack([places[:-1], places[1:]], axis=1)
        lengths = abs(np.diff(places))
        jump = lengths > np.abs(self.layout.moves).max(initial=1) * 1.5 + max(map(abs, self.layout.wind), default=0)
        if self.zoom >= FOR_TEXT:
            gaps = np.where(can_stand(self.picture.kinds[route]), 0, 0.42)
            steps += np.stack([gaps[:-1], -gaps[1:]], axis=1) * (np.diff(places) / np.maximum(lengths, 1))[:, None]
        if self.wedges is not None:  # keep clear of their numbers
            steps, width = steps + 0.16 + 0.16j, width / 4
        elif self.numbered:
            yield Lines(self.centres(np.unique(self.walked))[:, None] + [-0.2, 0.2], colours.ROUTE, 1.3 * self.size)
        yield Lines(np.unique(steps[jump], axis=0), colours.ROUTE, width / 4)
        yield Lines(np.unique(steps[~jump], axis=0), colours.ROUTE, width)

    def lights(self) -> Iterator[Shape]:
        pixel = min(1, max(0.4, self.zoom / FOR_TEXT)) / self.zoom  # thinner around small cells
        for spots, colour, width in (self.picture.read, colours.INK, 2), (self.picture.written, colours.AGENT, 4):
            for cell, action in spots:
                outline = SQUARE if action is None or self.wedges is None else self.wedge(action)
                line = self.centres(np.array([[cell]])) + outline
                yield from (Lines(line, colours.PAPER, (width + 2) * pixel), Lines(line, colour, width * pixel))

    def agent(self) -> Iterator[Shape]:
        """A disc, or a ring where the cell has something to read."""
        if (cell := self.picture.agent_at) is None:
            return
        place, pixel = self.centres(np.array([[cell]])), 1 / self.zoom
        written_in = self.numbered or self.picture.has_policy or not can_stand(self.picture.kinds[cell : cell + 1])[0]
        if self.wedges is None and self.side == 1 and (written_in or cell in self.layout.labels):
            ring = place + (0.82 * DISC if self.picture.sheet.is_map else SQUARE)
            yield from (Lines(ring, colours.PAPER, 0.11), Lines(ring, colours.AGENT, max(0.07, 2 * pixel)))
        else:
            size = max(0.55 if self.wedges is None else 0.3, 10 * pixel)
            yield from (
                stamps((size + 3 * pixel) * DISC, place, colours.PAPER),
                stamps(size * DISC, place, colours.AGENT),
            )

    def arrows(self) -> Iterator[Shape]:
        """One arrow lies across its cell, and tied ones fan out. Beside a number they keep to the edge."""
        if not self.picture.has_policy:
            return
        shown, places, side = self.blocks, self.block_centres(), self.side
        ink = ink_on(self.fills(shown)) if side > 1 else self.ink
        tied = shown.choices.sum(axis=1) > 1
        for action, heading in enumerate(self.headings):
            chosen = shown.choices[:, action]
            if not heading:
                yield Lines(
                    places[chosen, None] + side * (0.7 if self.numbered else 0.24) * DISC, colours.INK, 0.04 * side
                )
            elif self.wedges is not None and shown.scale:
                on_wedge = ink_on(shown.scale.colours(np.nan_to_num(self.wedges[chosen, action], nan=-np.inf)))
                yield stamps(
                    heading * (0.2 + 0.3 * ARROW if self.diagonal else 0.05 + 0.12 * POINTER), places[chosen], on_wedge
                )
            elif self.numbered:
                yield stamps(0.82 * to_edge(heading) + 0.15 * heading * POINTER, places[chosen], ink[chosen])
            else:
                spoke = 0.42 * (ARROW.real + 0.45 + 1j * ARROW.imag * (0.65 if self.diagonal else 1))
                yield stamps(side * heading * 0.58 * ARROW, places[chosen & ~tied], ink[chosen & ~tied])
                yield stamps(side * heading * spoke, places[chosen & tied], ink[chosen & tied])
        if self.dotted:
            yield stamps(0.12 * side * DISC, places[shown.undecided], colours.FAINT)

    @property
    def dotted(self) -> bool:
        """Whether ties among all actions are shown by dots. Beside a number, having no arrow says it."""
        return bool(self.blocks.undecided.any()) and not self.numbered and self.wedges is None

    def label(self, cell: int, offset: complex, text: str, size: float, room: float, on: Pixels | None = None) -> Label:
        """Text in a cell, made smaller if need be to fit `room`."""
        row, column = self.layout.position(cell)
        ink = code(self.ink[cell] if on is None else ink_on(on))
        return Label(column + offset.real, row + offset.imag, text, min(size, room / (text_width(text) or 1)), ink)

    def names(self) -> Iterator[Shape]:
        """What stands in each special cell, and the world's own labels."""
        picture, size = self.picture, self.size
        standing = can_stand(picture.kinds)
        for cell in np.flatnonzero(~standing & (picture.kinds != Cell.WALL)).tolist():
            lift = 0.6j * size if cell in self.layout.labels else 0
            yield self.label(cell, -lift, Cell(picture.kinds[cell]).name.lower(), size, 0.9)
        for cell in picture.starts.tolist():
            place = self.centres(np.array(cell)) - 0.34 - 0.34j
            yield from badges(place, "S", 0.95 * size, colours.PAPER)
        for cell, text in self.layout.labels.items():
            if not standing[cell]:
                yield self.label(cell, 0.6j * size, text, size, 0.9)
            elif not picture.sheet.is_map:
                yield self.label(cell, 0.37j, clipped(text, 16), 0.75 * size, 0.92)
            elif self.wedges is None:
                yield self.label(cell, 0.28 + 0.32j, text, 0.8 * size, 0.34, self.fill[cell])

    def numbers(self) -> Iterator[Shape]:
        picture = self.picture
        if self.numbered:
            lettered = picture.has_policy and not picture.sheet.is_map
            room = 0.62 if picture.has_policy and picture.sheet.is_map else 0.84
            for cell in np.flatnonzero(~np.isnan(picture.numbers)).tolist():
                yield self.label(cell, 0.17j * lettered, short(picture.numbers[cell]), self.size, room)
        elif self.wedges is not None and picture.scale and self.zoom >= FOR_WEDGE_TEXT * (1.6 if self.diagonal else 1):
            cells, actions = np.nonzero(~np.isnan(self.wedges))
            numbers = self.wedges[cells, actions]
            size, room = (0.1, 0.27) if self.diagonal else (0.16, 0.36)
            backgrounds = picture.scale.colours(numbers)
            for cell, action, number, on in zip(cells.tolist(), actions, numbers, backgrounds, strict=True):
                edge = to_edge(self.headings[action])
                yield self.label(cell, 0.62 * edge.real + 0.76j * edge.imag, short(number, 1), size, room, on)

    def actions(self) -> Iterator[Shape]:
        """The chosen actions in words or letters, where there are no arrows."""
        sheet, roomy = self.picture.sheet, self.zoom >= FOR_NAMES
        marks = np.array([clipped(name, 12) for name in sheet.action_names] if roomy else sheet.action_marks)
        size = min(0.34 if self.numbered else 0.6, LARGEST_TEXT / self.zoom)
        for cell in np.flatnonzero(self.picture.choices.any(axis=1)).tolist():
            first, *others = marks[self.picture.choices[cell]]
            text = f"{first}+" if len(others) > 1 else sheet.joint.join([first, *others])
            yield self.label(cell, -0.17j * self.numbered, text, size, 0.9)

    def landmarks(self) -> Iterator[Shape]:
        """Starts and goals as badges that stay visible however small the cells are."""
        goals = np.flatnonzero(self.picture.kinds == Cell.GOAL)
        corner = (0.5 + 0.5j) * (self.side == 1)  # clear of the cell's own arrow
        yield from badges(self.centres(self.picture.starts) - corner, "S", 15 / self.zoom, colours.PAPER)
        if len(goals) <= MANY:
            yield from badges(self.centres(goals), "G", 15 / self.zoom, colours.TERRAIN[Cell.GOAL])

    def wrong_marks(self) -> Iterator[Shape]:
        if self.picture.wrong.any():
            places = self.block_centres()[self.blocks.wrong] + self.side * (0.33 - 0.33j)
            yield from crosses(places, min(0.5 * self.side, max(0.24 * self.side, 11 / self.zoom)))


def badges(places: Points, letter: str, size: float, colour: str) -> Iterator[Shape]:
    yield from (stamps(size * DISC, places, colours.INK), stamps(0.88 * size * DISC, places, colour))
    yield from (Label(place.real, place.imag, letter, 0.7 * size, colours.INK) for place in np.ravel(places))


def to_edge(heading: complex) -> complex:
    """Where a line from the centre of a cell meets its edge."""
    return heading / (2 * max(abs(heading.real), abs(heading.imag)) or 1)
