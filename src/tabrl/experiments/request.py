"""What a sweep was asked to do, whether in Python, on the command line or in a TOML file."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tabrl.errors import InputError
from tabrl.files import PathLike
from tabrl.training.settings import TABLES
from tabrl.words import keyword
from tabrl.worlds.reading import read_text

type Grid = dict[str, list[Any]]  # each option, with the values to try

NOT_SWEPT = ("runs", "seed", "first_run")
EXAMPLE = 'worlds = ["cliff"] and agents = ["q-learning", "sarsa"]'


class Entry(NamedTuple):
    """A world or an agent, with the options that are for it alone."""

    spec: Any
    grid: Grid


@dataclass(frozen=True)
class Request:
    worlds: list[Entry]
    agents: list[Entry]
    options: Grid
    world_options: Grid
    rank_by: str | None

    @classmethod
    def create(
        cls, worlds: Any, agents: Any, /, world_options: Any = None, rank_by: str | None = None, **options: Any
    ) -> Request:
        if not isinstance(world_options, Mapping | None):
            raise InputError("world_options gives each option its values, as in {'size': [4, 8]}.")
        entries = _entries("world", worlds), _entries("agent", agents)
        return cls(*entries, _grid(options), _grid(world_options or {}), rank_by)

    def to_toml(self) -> str:
        """A file that repeats the request. What was given as a Python object is only named."""
        keys = {
            "worlds": [{"name": spec, **_compact(grid)} if grid else spec for spec, grid in self.worlds],
            "agents": [{"name": spec, **_compact(grid)} if grid else spec for spec, grid in self.agents],
            **_compact(self.options),
            **({"world_options": _compact(self.world_options)} if self.world_options else {}),
            **({"rank_by": self.rank_by} if self.rank_by else {}),
        }
        return "".join(f"{name} = {_toml(value)}\n" for name, value in keys.items())


def read_file(path: PathLike) -> dict[str, Any]:
    """The arguments of `sweep` that a TOML file holds. The files that it names are looked for beside it."""
    try:
        keys = _underscored(tomllib.loads(read_text(Path(path))))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    for kind in ("world", "agent"):
        if (kind in keys) == (f"{kind}s" in keys):
            raise InputError(f"{path} must list its {kind}s once, before any [table], as in {EXAMPLE}.")
        keys[f"{kind}s"] = _beside(Path(path).parent, keys.pop(kind, keys.get(f"{kind}s")))
    if "world_options" in keys:
        keys["world_options"] = _beside(Path(path).parent, keys["world_options"])
    if "out" in keys:
        keys["out"] = Path(path).parent / str(keys["out"])
    return keys


def _beside(folder: Path, value: Any) -> Any:
    """The value, with the folder put before each name of a file that is in it."""
    if isinstance(value, list):
        return [_beside(folder, each) for each in value]
    if isinstance(value, dict):
        return {name: _beside(folder, each) for name, each in value.items()}
    if isinstance(value, str) and "." in value:
        name = value.rpartition(":")[0] if "=" in value else value  # an agent may have options after its name
        return str(folder / value) if (folder / name).is_file() else value
    return value


def _entries(kind: str, given: Any) -> list[Entry]:
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if not listed:
        raise InputError(f"A sweep needs at least one {kind}, as in: tabrl sweep cliff sarsa --alpha 0.1,0.5.")
    if any(isinstance(each, Mapping) and "name" not in each for each in listed):
        raise InputError(f"Each {kind} that has its own options needs a name beside them.")
    return [
        Entry(each["name"], _grid({k: v for k, v in each.items() if k != "name"}))
        if isinstance(each, Mapping)
        else Entry(each, {})
        for each in listed
    ]


def _grid(options: Mapping[str, Any]) -> Grid:
    return {name: _values(name, given) for name, given in _underscored(options).items() if given is not None}


def _values(name: str, given: Any) -> list[Any]:
    """A list is the values to try, unless it is one table."""
    if isinstance(given, str) or not isinstance(given, Sequence | np.ndarray) or _is_table(name, given):
        return [given]
    values = [each.item() if isinstance(each, np.generic) else each for each in given]
    if not values:
        raise InputError(f"{name} has no values to try. Give at least one, or leave it out.")
    if name in NOT_SWEPT and len(values) > 1:
        raise InputError(f"{name} takes one value in a sweep: each run already has a seed of its own.")
    return values


def _is_table(name: str, given: Any) -> bool:
    if name not in TABLES or not len(given):
        return False
    if isinstance(given, np.ndarray) and given.ndim == 2:
        return True
    return name != "initial" and isinstance(given[0], Real)  # an action for each state


def _underscored(options: Mapping[str, Any]) -> dict[str, Any]:
    return {keyword(name): value for name, value in options.items()}


def _compact(grid: Grid) -> dict[str, Any]:
    return {name: each[0] if len(each) == 1 and np.isscalar(each[0]) else each for name, each in grid.items()}


def _toml(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        pairs = (f"{key if str(key).isidentifier() else _toml(str(key))} = {_toml(v)}" for key, v in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, int | float):
        return str(value).lower()
    if isinstance(value, str | os.PathLike | None):
        return json.dumps(str(value), ensure_ascii=False)
    return _toml(f"<{getattr(value, 'name', None) or getattr(value, '__name__', type(value).__name__)}, from Python>")
