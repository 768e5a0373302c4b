"""The four shapes that a painter must know. One unit is a cell, and (x, y) is the centre of row y, column x."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.cells import cell_len

from tabrl.views.colours import PAPER, WARNING, Pixels, rgb

type Points = NDArray[Any]  # each is x + iy, so that multiplying turns an outline and adding moves it


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Tiles:
    """A box filled with a grid of colours."""

    box: Box
    colours: Pixels  # (rows, columns, 3)


@dataclass(frozen=True, eq=False)
class Polygons:
    points: Points  # (polygons, corners)
    colours: Pixels  # (polygons, 3)


@dataclass(frozen=True, eq=False)
class Lines:
    points: Points  # (lines, points)
    colour: str
    width: float


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    size: float
    colour: str
    align: Literal["left", "center", "right"] = "center"


type Shape = Tiles | Polygons | Lines | Label


@dataclass(frozen=True, eq=False)
class Scene:
    """Shapes to paint, back to front."""

    shapes: list[Shape]
    box: Box
    zoom: float  # pixels to a cell

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return round(self.box.width * self.zoom), round(self.box.height * self.zoom)

    def pixels[Place: (complex, Points)](self, place: Place) -> Place:
        return (place - complex(self.box.left, self.box.top)) * self.zoom


# Outlines about a cell's centre
ARROW = np.array([0.5, 0.12 + 0.25j, 0.12 + 0.065j, -0.5 + 0.065j, -0.5 - 0.065j, 0.12 - 0.065j, 0.12 - 0.25j])
POINTER = np.array([0.5, -0.5 + 0.58j, -0.5 - 0.58j])
DISC = np.exp(2j * np.pi * np.arange(25) / 24) / 2
SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j]) / 2


def stamps(outline: Points, places: ArrayLike, colour: Pixels | str) -> Polygons:
    """An outline filled at each of some places."""
    points = np.reshape(places, (-1, 1)) + outline
    return Polygons(points, np.broadcast_to(rgb(colour) if isinstance(colour, str) else colour, (len(points), 3)))


def moved(shape: Shape, by: complex) -> Shape:
    if isinstance(shape, Label):
        return replace(shape, x=shape.x + by.real, y=shape.y + by.imag)
    if isinstance(shape, Tiles):
        return replace(shape, box=replace(shape.box, left=shape.box.left + by.real, top=shape.box.top + by.imag))
    return replace(shape, points=shape.points + by)


def crosses(places: ArrayLike, size: float) -> list[Shape]:
    """The badge for a wrong action."""
    strokes = np.reshape(places, (-1, 1, 1)) + 0.17 * size * np.array([[-1 - 1j, 1 + 1j], [-1 + 1j, 1 - 1j]])
    return [stamps(size * DISC, places, WARNING), Lines(strokes.reshape(-1, 2), PAPER, 0.13 * size)]


def text_width(text: str) -> float:
    """About how wide text is, in units of its size."""
    return 0.6 * cell_len(text)
