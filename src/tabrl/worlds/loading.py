"""From whatever a user names to a world."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy import gymnasium

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.checks import brief
from tabrl.model.source import Source
from tabrl.worlds.grids import Grid, build, with_map
from tabrl.worlds.gym.blackbox import BlackBox, World
from tabrl.worlds.options import SHARED, check_options, read_words
from tabrl.worlds.registry import entries, standard_name
from tabrl.worlds.world_files import READERS, read_world
lazy from tabrl.worlds.gym import inward
lazy from tabrl.worlds.gym.outward import WorldEnv


def world(spec: Any, /, **options: Any) -> World:
    """A world, from a catalogue name, a Gymnasium id, a file, a `gymnasium.Env`, a Grid, or a world as it is.

    Besides a world's own options there are `gamma`, `time_limit` and, for a grid, `map`.
    """
    found, notes = _resolve(spec, options)
    made = build(found) if isinstance(found, Grid) else found
    return made if made is spec else made.with_details(notes=(*notes, *made.notes), source=Source.of(spec, options))


def model_of(spec: Any, /, **options: Any) -> MDP:
    """As `world`, for work that needs the dynamics."""
    found = world(spec, **options)
    if isinstance(found, BlackBox):
        raise InputError(f"{found.name} has no exact model: {found.why_no_model}. You can still train on it.")
    return found


def grid_of(spec: Any, /, **options: Any) -> Grid:
    """As `world`, but a grid world's description, to edit or to write as TOML."""
    return _as_grid(_resolve(spec, options)[0])


def to_env(spec: Any, /, render_mode: str | None = None, **options: Any) -> WorldEnv:
    """Any world that has a model, as a Gymnasium environment."""
    return WorldEnv(spec, render_mode, **options)


def _resolve(spec: Any, options: dict[str, Any]) -> tuple[World | Grid, tuple[str, ...]]:
    options = read_words(options)
    new_map = options.pop("map", None)
    if "max_episode_steps" in options:  # Gymnasium's name
        options.setdefault("time_limit", options.pop("max_episode_steps"))
    details = {name: options.pop(name) for name in SHARED if name in options}
    if details.get("gamma", 0) is None:
        del details["gamma"]
    found, notes = _find(spec, options)
    if new_map is not None:
        found = with_map(_as_grid(found), new_map)
    return _with_details(found, **details), notes


def _find(spec: Any, options: dict[str, Any]) -> tuple[World | Grid, tuple[str, ...]]:
    if isinstance(spec, MDP | BlackBox | Grid):
        check_options(spec.name, options, {})
        return spec, ()
    if isinstance(spec, str) and (entry := entries().get(standard_name(spec))):
        return _with_details(entry.made_with(options), name=entry.name), ()
    if isinstance(spec, os.PathLike) or (isinstance(spec, str) and _names_a_file(spec)):
        return read_world(Path(spec), options), ()

    if isinstance(spec, gymnasium.Env):
        return inward.from_env(spec, options), ()
    if not isinstance(spec, str) or "\n" in spec:
        raise InputError(f"{brief(spec)} is not a world. {_what_to_give(spec)}")
    env_id, notes = inward.find_id(spec)
    if entry := next((entry for entry in entries().values() if entry.gymnasium_id == env_id), None):
        return _find(entry.name, options)
    return inward.from_id(env_id, options), notes


def _what_to_give(spec: Any) -> str:
    if callable(spec):
        return "Call it, with (), and give what it makes."
    if hasattr(spec, "num_envs"):
        return "Give one environment, and set copies to step several at once."
    if hasattr(spec, "step"):
        return "Make its class inherit from gymnasium.Env."
    if isinstance(spec, str | list) and all(isinstance(row, str) for row in spec):
        return 'Give a map with the rules that it follows, as in tabrl.world("gridworld", map=...).'
    return "Give a name, a file, a gymnasium.Env, or a model from MDP.from_table or MDP.from_arrays."


def _names_a_file(text: str) -> bool:
    return Path(text).suffix.lower() in READERS or os.path.isfile(text)  # noqa: PTH113, as Path's raises on a long name


def _with_details(found: World | Grid, **details: Any) -> World | Grid:
    if not details:
        return found
    return replace(found, **details) if isinstance(found, Grid) else found.with_details(**details)


def _as_grid(found: World | Grid) -> Grid:
    if isinstance(found, Grid):
        return found
    if isinstance(found, MDP) and isinstance(grid := found.grid, Grid):
        return replace(grid, name=found.name, gamma=found.gamma, time_limit=found.time_limit)
    raise InputError(f"{found.name} is not made from a map. Use a grid world, such as cliff or FrozenLake-v1.")
