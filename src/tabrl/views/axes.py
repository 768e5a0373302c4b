"""Paints a picture on Matplotlib axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.text import Text

from tabrl.views.description import Picture
from tabrl.views.fonts import add_fallback_fonts
from tabrl.views.scene import compose
from tabrl.views.shapes import Label, Lines, Points, Polygons, Scene, Tiles
lazy from tabrl.views.figures import new_figure

PIXELS_PER_INCH = 100  # pictures are laid out at this resolution, whatever they are saved at


def points_per_cell(ax: Any) -> float:
    left, right = ax.get_xlim()
    return float(72 * ax.bbox.width / ax.figure.dpi / abs(right - left))


def pairs(points: Points) -> Any:
    return np.stack([points.real, points.imag], axis=-1)


class CellText(Text):
    """Text that keeps its size in cells when the figure is resized or zoomed."""

    def __init__(self, label: Label) -> None:
        super().__init__(label.x, label.y, label.text, color=label.colour, ha=label.align, va="center_baseline")
        self.set(parse_math=False, usetex=False, in_layout=False)
        self.cells = label.size

    def draw(self, renderer: RendererBase) -> None:
        self.set_fontsize(self.cells * points_per_cell(self.axes))
        super().draw(renderer)


class CellLines(LineCollection):
    """Lines that keep their width in cells."""

    def __init__(self, lines: Lines) -> None:
        super().__init__(pairs(lines.points), colors=lines.colour, capstyle="round", joinstyle="round")
        self.cells = lines.width

    def draw(self, renderer: RendererBase) -> None:
        self.set_linewidth(self.cells * points_per_cell(self.axes))
        super().draw(renderer)


def draw(picture: Picture, ax: Axes | None = None) -> Axes:
    """Paint a picture, in a new figure unless `ax` is given.

    The centre of row y, column x is the point (x, y), unless the map is so long and thin that it is cut into strips.
    """
    if ax is None:
        scene = compose(picture)
        width, height = scene.size
        ax = new_figure(width / PIXELS_PER_INCH, (height + 36) / PIXELS_PER_INCH).add_axes(
            (0, 0, 1, height / (height + 36))
        )
    else:
        resolution = PIXELS_PER_INCH / ax.figure.dpi
        scene = compose(picture, ax.bbox.width * resolution, ax.bbox.height * resolution)
    paint(scene, ax)
    return ax


def paint(scene: Scene, ax: Axes) -> None:
    for order, shape in enumerate(scene.shapes):
        layer = 1 + order / len(scene.shapes)  # below whatever the caller plots on top
        match shape:
            case Tiles(box, colours):
                extent = (box.left, box.left + box.width, box.top + box.height, box.top)
                crisp = box.width * scene.zoom >= 2 * colours.shape[1]
                ax.imshow(colours, extent=extent, interpolation="nearest" if crisp else "antialiased", zorder=layer)
            case Polygons(points, colours):
                polygons = PolyCollection(pairs(points), facecolors=colours / 255, linewidths=0, zorder=layer)
                ax.add_collection(polygons, autolim=False)
            case Lines():
                ax.add_collection(CellLines(shape), autolim=False).set_zorder(layer)
            case Label():
                ax.add_artist(CellText(shape)).set_zorder(layer)
    box = scene.box
    ax.set(xlim=(box.left, box.left + box.width), ylim=(box.top + box.height, box.top), aspect="equal")
    ax.set_axis_off()
    add_fallback_fonts(ax)
