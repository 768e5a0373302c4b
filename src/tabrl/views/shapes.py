"""The four shapes that a painter must know. One unit is a cell, and (x, y) is the centre of row y, column x."""

from dataclasses import dataclass
from typing import Literal

from tabrl.model.arrays import Floats
from tabrl.views.colours import Pixels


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
    points: Floats  # (polygons, corners, 2)
    colours: Pixels  # (polygons, 3)


@dataclass(frozen=True, eq=False)
class Lines:
    points: Floats  # (lines, points, 2)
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


Shape = Tiles | Polygons | Lines | Label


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
