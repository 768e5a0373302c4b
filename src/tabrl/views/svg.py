"""Paints a picture as SVG, for pages and notebooks."""

import base64
import io
from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np
lazy from PIL import Image

from tabrl.views.arrays import printable
from tabrl.views.colours import PAPER, Pixels, code
from tabrl.views.description import Picture
from tabrl.views.scene import compose
from tabrl.views.shapes import Label, Lines, Points, Polygons, Scene, Shape, Tiles

MOST_RECTANGLES = 1_000  # more tiles than this go in as an image
ANCHORS = {"left": "start", "center": "middle", "right": "end"}


def to_svg(picture: Picture, **options: Any) -> str:
    """A whole `<svg>` element with no scripts, styles or ids. `options` are those of `scene.compose`."""
    scene = compose(picture, **options)
    width, height = scene.size
    body = "".join(*elements(shape, scene) for shape in scene.shapes)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="DejaVu Sans, Verdana, sans-serif" stroke-linecap="round" stroke-linejoin="round">'
        f'<rect width="{width}" height="{height}" fill="{PAPER}"/>{body}</svg>'
    )


def elements(shape: Shape, scene: Scene) -> Iterator[str]:
    match shape:
        case Tiles(box, colours):
            corner = scene.pixels(complex(box.left, box.top))
            place = f"translate({corner.real:.1f} {corner.imag:.1f})"
            rows, columns, _ = colours.shape
            stretch = f"scale({box.width * scene.zoom / columns:.5g} {box.height * scene.zoom / rows:.5g})"
            yield f'<g transform="{place} {stretch}" shape-rendering="crispEdges">{tiles(colours, scene.zoom)}</g>'
        case Polygons(points, colours):
            for outline, colour in zip(paths(scene.pixels(points)), colours, strict=True):
                yield f'<path d="{outline}" fill="{code(colour)}"/>'
        case Lines(points, colour, width) if len(points):
            path = "".join(paths(scene.pixels(points)))
            yield f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width * scene.zoom:.2f}"/>'
        case Label(x, y, text, size, colour, align):
            at = scene.pixels(complex(x, y + 0.36 * size))  # the baseline, which every viewer places alike
            yield (
                f'<text x="{at.real:.1f}" y="{at.imag:.1f}" font-size="{size * scene.zoom:.1f}" fill="{colour}" '
                f'text-anchor="{ANCHORS[align]}">{escape(printable(text))}</text>'
            )


def paths(points: Points) -> list[str]:
    template = "M" + "%.1f %.1f " * points.shape[1]
    return [template % tuple(line) for line in np.ascontiguousarray(points).view(float).tolist()]


def tiles(colours: Pixels, zoom: float) -> str:
    """Each colour as a unit square."""
    rows, columns, _ = colours.shape
    if rows * columns <= MOST_RECTANGLES:
        return "".join(
            f'<rect x="{x}" y="{y}" width="1" height="1" fill="{code(colours[y, x])}"/>'
            for y, x in np.ndindex(rows, columns)
        )
    Image.fromarray(colours).save(png := io.BytesIO(), "png", compress_level=1)
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    rendering = "pixelated" if zoom >= 2 else "auto"
    return f'<image width="{columns}" height="{rows}" image-rendering="{rendering}" href="{source}"/>'
