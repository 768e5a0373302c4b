"""Writing files so that a failure loses nothing."""

import csv
import io
import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tabrl.errors import InputError

type PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is written in full."""
    with _draft(path) as draft:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(Path(path).resolve())


def check_writable(path: PathLike) -> None:
    """Refuse a hopeless place now, not after the work is done."""
    with _draft(path):
        pass


def as_text_cell(text: str) -> str:
    """Text for a CSV cell that a spreadsheet will not take for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def csv_line(cells: Iterable[object]) -> str:
    """A line of CSV, less its ending, in which text stays text."""
    text = io.StringIO()
    csv.writer(text).writerow(as_text_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue().removesuffix("\r\n")


@contextmanager
def _draft(path: PathLike) -> Iterator[Path]:
    """An empty file beside `path`, and as private as it is."""
    try:
        if problem := _obstacle(Path(path)):
            raise OSError(problem)
        target = Path(path).resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error


def _obstacle(path: Path) -> str | None:
    try:
        mode = path.stat().st_mode  # `exists` would hide a name that is too long, or a folder that is locked
    except FileNotFoundError, NotADirectoryError:
        return None if path.parent.is_dir() else f"there is no folder {path.parent}"
    if not stat.S_ISREG(mode):
        return "it is a folder" if stat.S_ISDIR(mode) else "it is not an ordinary file"
    return None if os.access(path, os.W_OK) else "it is read-only"
