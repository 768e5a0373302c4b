"""Saving figures."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from tabrl.errors import InputError
from tabrl.files import PathLike, replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "webp", "eps", "tif", "tiff")


def check_figure_path(path: PathLike, formats: Collection[str] = FIGURE_FORMATS) -> str:
    """Refuse a path that cannot take a figure, before the work of making one. Returns the format that it names."""
    target = Path(path)
    extension = target.suffix[1:].lower()
    if extension not in formats:
        raise InputError(f"Cannot tell how to save {path}. End its name with {', '.join(f'.{f}' for f in formats)}.")
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give a file's name.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Make it, or choose another place.")
    return extension


def save_figure(figure: Figure, path: PathLike) -> None:
    extension = check_figure_path(path)
    with replacing(path) as file:
        figure.savefig(file, format=extension, dpi=150)
