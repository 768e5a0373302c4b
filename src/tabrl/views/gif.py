"""Animations as GIF files."""

from collections.abc import Iterable

from PIL import GifImagePlugin, Image, ImageChops

from tabrl.errors import InputError
from tabrl.files import PathLike, replacing
from tabrl.views.colours import PAPER, Pixels
from tabrl.views.saving import check_figure_path

TRAILER = b";"
LAST_FRAME = 1.5  # seconds to rest before starting again


def save_gif(frames: Iterable[Pixels], path: PathLike, *, fps: float = 8) -> None:
    """Write frames from `to_rgb`, at the size of the first. From a generator, any number fit in memory."""
    check_figure_path(path, ["gif"])
    if not 0.1 <= fps <= 50:
        raise InputError(f"fps is {fps}. A GIF can show from 0.1 to 50 frames a second.")
    images = map(Image.fromarray, frames)
    # Pillow's own writer keeps every frame until the end, so each is encoded and written here as it comes.
    with replacing(path) as file:
        shown = next(images, None)
        if shown is None:
            raise InputError(f"Cannot write {path}: there are no frames. Record at least one.")
        file.writelines(GifImagePlugin.getheader(shown.quantize(), info={"loop": 0})[0])
        file.writelines(encoded(shown, (0, 0, *shown.size), 1 / fps))
        for image in images:
            frame = Image.new("RGB", shown.size, PAPER)
            frame.paste(image)
            changed = ImageChops.difference(frame, shown).getbbox()
            file.writelines(encoded(frame, changed or (0, 0, 1, 1), 1 / fps))
            shown = frame
        file.writelines([*encoded(shown, (0, 0, 1, 1), LAST_FRAME), TRAILER])


def encoded(frame: Image.Image, part: tuple[int, int, int, int], seconds: float) -> list[bytes]:
    patch = frame.crop(part).quantize(method=Image.Quantize.MAXCOVERAGE)
    return GifImagePlugin.getdata(patch, part[:2], duration=1000 * seconds, disposal=1, include_color_table=True)
