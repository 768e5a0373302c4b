"""Paints a picture as pixels, with no display."""

from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tabrl.views.arrays import printable
from tabrl.views.colours import PAPER, Pixels, code
from tabrl.views.description import Picture
from tabrl.views.fonts import family_for, font_file
from tabrl.views.scene import compose
from tabrl.views.shapes import Label, Lines, Points, Polygons, Scene, Shape, Tiles

OVERSAMPLING = 3  # Pillow does not smooth edges, so shapes are painted larger and then reduced
ANCHORS = {"left": "lm", "center": "mm", "right": "rm"}


def to_rgb(picture: Picture, **options: Any) -> Pixels:
    """A (height, width, 3) array of bytes. `options` are `width` and `height`, at most, and `caption`."""
    return np.array(paint(compose(picture, **options)))


def paint(scene: Scene) -> Image.Image:
    width, height = scene.size
    image = Image.new("RGB", (OVERSAMPLING * width, OVERSAMPLING * height), PAPER)
    for shape in scene.shapes:
        paint_shape(shape, scene, image)
    image = image.reduce(OVERSAMPLING)
    for label in scene.shapes:
        if isinstance(label, Label):
            at = scene.pixels(complex(label.x, label.y))
            mask, left, top = lettering(
                printable(label.text), max(1, round(2 * label.size * scene.zoom) / 2), label.align
            )
            image.paste(label.colour, (round(at.real) + left, round(at.imag) + top), mask)
    return image


def paint_shape(shape: Shape, scene: Scene, image: Image.Image) -> None:
    pen, zoom = ImageDraw.Draw(image), OVERSAMPLING * scene.zoom

    def flat(points: Points) -> list[list[float]]:
        return list(np.ascontiguousarray(OVERSAMPLING * scene.pixels(points)).view(float).round().tolist())

    match shape:
        case Tiles(box, colours):
            corner = OVERSAMPLING * scene.pixels(complex(box.left, box.top))
            size = max(1, round(box.width * zoom)), max(1, round(box.height * zoom))
            method = Image.Resampling.NEAREST if size[0] >= colours.shape[1] else Image.Resampling.BOX
            image.paste(Image.fromarray(colours).resize(size, method), (round(corner.real), round(corner.imag)))
        case Polygons(points, colours):
            for outline, fill in zip(flat(points), colours, strict=True):
                pen.polygon(outline, code(fill))
        case Lines(points, colour, width):
            thickness = max(1, round(width * zoom))
            for line in flat(points):
                pen.line(line, colour, thickness)
                if thickness > 2 * OVERSAMPLING:  # round the ends and corners
                    for point in zip(line[::2], line[1::2], strict=True):
                        pen.circle(point, (thickness - 1) / 2, colour)


@lru_cache(maxsize=4096)
def lettering(text: str, size: float, align: str) -> tuple[Image.Image, int, int]:
    """Text as a mask, with its offset from the anchor. Most text is the same from one frame to the next."""
    face = font(family_for(text), size)
    left, top, right, bottom = map(int, face.getbbox(text, anchor=ANCHORS[align]))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, face, ANCHORS[align])
    return mask, left, top


@lru_cache(maxsize=64)
def font(family: str, size: float) -> ImageFont.FreeTypeFont:
    file = font_file(family)
    return ImageFont.truetype(file, size, file.face_index)
