"""Reading a world from a file, by its suffix."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model.arrays import hand_over
from tabrl.worlds.archives import read_arrays
from tabrl.worlds.grids import Grid, from_toml, with_map
from tabrl.worlds.gym.blackbox import World
from tabrl.worlds.options import check_options, defaults_of
from tabrl.worlds.reading import read_text
from tabrl.worlds.saved import from_saved
from tabrl.worlds.transition_csv import read_csv


def read_world(path: Path, options: dict[str, Any]) -> World | Grid:
    suffix = Path(path.name.lower().removesuffix(".txt")).suffix  # Notepad saves castle.toml as castle.toml.txt
    read = READERS.get(suffix, _read_map)
    check_options(str(path), options, {name: value for name, value in defaults_of(read).items() if name != "path"})
    return read(path, **options)


def _read_map(path: Path, slip: float = 0.0, step_reward: float = -1.0) -> Grid:
    rules = Grid(rows=("S",), name=path.name, slip=slip, step_reward=step_reward)
    try:
        return with_map(rules, path)
    except InputError as error:
        if "unknown cell" not in str(error):
            raise
        raise InputError(f"{error} Other letters need a .toml file, and a list of transitions a .csv file.") from None


def _read_toml(path: Path, slip: float | None = None, step_reward: float | None = None) -> Grid:
    given: dict[str, Any] = {"slip": slip, "step_reward": step_reward}
    grid = from_toml(read_text(path), path.name)
    return replace(grid, **{rule: value for rule, value in given.items() if value is not None})


def _read_saved(path: Path) -> World:
    arrays = read_arrays(path, "a saved world")
    if "header" not in arrays:
        raise InputError(f"{path} is not a saved world. Write one with tabrl.save_world, or use MDP.from_arrays.")
    try:
        return from_saved({name: hand_over(array) for name, array in arrays.items() if isinstance(array, np.ndarray)})
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


READERS: dict[str, Callable[..., World | Grid]] = {
    ".toml": _read_toml,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".npz": _read_saved,
    ".txt": _read_map,
    ".map": _read_map,
}
