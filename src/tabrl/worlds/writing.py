"""Writing a world to a file, by its suffix."""

from pathlib import Path
from typing import Any

from tabrl.errors import InputError
from tabrl.files import PathLike, replacing
from tabrl.worlds.archives import write_arrays
from tabrl.worlds.grids import to_toml
from tabrl.worlds.loading import grid_of, model_of, world
from tabrl.worlds.saved import to_arrays
from tabrl.worlds.transition_csv import write_csv


def save_world(spec: Any, path: PathLike) -> None:
    """Save as .npz (any world, all of it), .toml (a grid) or .csv (a model's transitions). `world(path)` reopens it."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".npz", ".toml", ".csv"):
        raise InputError(f"Cannot save a world as {path}. End the name with .npz, .toml or .csv.")
    with replacing(path) as file:
        if suffix == ".npz":
            write_arrays(file, to_arrays(world(spec)))
        elif suffix == ".toml":
            file.write(to_toml(grid_of(spec)).encode())
        else:
            write_csv(model_of(spec), file)
