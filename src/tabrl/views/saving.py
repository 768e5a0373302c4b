"""Saving figures."""

from collections.abc import Collection
from pathlib import Path

lazy from matplotlib.figure import Figure

from tabrl.errors import InputError
from tabrl.files import PathLike, check_writable, replacing
from tabrl.words import listed
lazy from tabrl.views.fonts import add_fallback_fonts

FIGURE_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "webp", "eps", "tif", "tiff")


def check_figure_path(path: PathLike, formats: Collection[str] = FIGURE_FORMATS) -> str:
    """Refuse a path that cannot take a figure, before the work of making one. Returns the format that it names."""
    extension = Path(path).suffix[1:].lower()
    if extension not in formats:
        endings = listed((f".{each}" for each in formats), "or")
        raise InputError(f"Cannot tell how to save {path}. End its name with {endings}.")
    check_writable(path)
    return extension


def save_figure(figure: Figure, path: PathLike) -> None:
    extension = check_figure_path(path)
    add_fallback_fonts(figure)
    with replacing(path) as file:
        figure.savefig(file, format=extension, dpi=150)
