"""Reading a world from a file, by its suffix."""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.worlds.grids import Grid, from_toml, with_map
from tabrl.worlds.gym.blackbox import World
from tabrl.worlds.options import check_options, defaults_of
from tabrl.worlds.reading import read_text
from tabrl.worlds.saved import from_saved
from tabrl.worlds.transition_csv import read_csv

MAX_UNPACKED_BYTES = 8_000_000_000  # above the largest model allowed


def read_world(path: Path, options: dict[str, Any]) -> World | Grid:
    read = READERS.get(path.suffix.lower(), _read_map)
    check_options(str(path), options, {name: value for name, value in defaults_of(read).items() if name != "path"})
    return read(path, **options)


def _read_map(path: Path, slip: float = 0.0, step_reward: float = -1.0) -> Grid:
    return with_map(Grid(rows=("S",), name=path.name, slip=slip, step_reward=step_reward), path)


def _read_toml(path: Path) -> Grid:
    return from_toml(read_text(path), path.name)


def _read_arrays(path: Path) -> World:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError("it is too large")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not a saved world ({error}). Save it again.") from error
    if "header" not in arrays:
        raise InputError(f"{path} is not a saved world. Write one with tabrl.save_world.")
    try:
        return from_saved(arrays)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


READERS: dict[str, Callable[..., World | Grid]] = {
    ".toml": _read_toml,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".npz": _read_arrays,
    ".txt": _read_map,
    ".map": _read_map,
}
