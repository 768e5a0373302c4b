"""What decides a setting's runs, as plain data. Sweep folders store it, so it must not change between releases."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tabrl.kernel.fingerprint import fingerprint, is_library, reached
from tabrl.model import MDP
from tabrl.training.setup import Setup
from tabrl.worlds import BlackBox, World
lazy from tabrl.worlds.gym.copies import layers

DYNAMICS = ("first", "probability", "next_state", "reward", "terminated", "start", "noise", "hazard")

_digests: WeakKeyDictionary[World, str] = WeakKeyDictionary()


def identity(setup: Setup) -> dict[str, Any]:
    """It leaves out which runs are wanted, and whatever only names or draws things."""
    options = setup.settings.as_options()
    described = {name: value for name, value in options.items() if name not in ("runs", "first_run")}
    described |= {f"{name} table": _of_arrays(table) for name, table in setup.tables.items()}
    if setup.changes:
        described["changes"] = digest({str(when): _of_world(world) for when, world in setup.changes.items()})
    return {"world": _of_world(setup.world), "agent": setup.settings.agent, "rule": setup.about.fingerprint} | described


def digest(data: Mapping[str, Any] | list[Any] | str) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:24]


def _of_world(world: World) -> str:
    if world not in _digests:
        arrays = (getattr(world, name) for name in DYNAMICS)
        dynamics = _of_arrays(*arrays) if isinstance(world, MDP) else _of_environment(world)
        _digests[world] = digest([dynamics, world.n_actions, world.episode_cap])
    return _digests[world]


def _of_arrays(*arrays: Any) -> str:
    total = hashlib.sha256()
    for array in arrays:
        total.update(np.ascontiguousarray(() if array is None else array, "<f8").data)
        total.update(b"|")
    return total.hexdigest()[:24]


def _of_environment(world: BlackBox) -> str:
    """There is no model to go by, so it goes by the environment's own code and attributes, and how it is observed."""
    env, parts = world.make(), list[Any]([repr(world.axes), world.action_offset, world.recipe])
    for layer in layers(env):
        classes = [cls for cls in type(layer).__mro__ if not _is_packaged(cls)]
        parts += map(_members, classes)
        if classes or not world.recipe:
            parts += [type(layer).__name__, vars(layer)]
    if world.copyable:
        env.close()
    opened = set[int]()
    for part in parts:  # a fingerprint does not look inside a dict, so each is added to the list as it is found
        for thing in reached(part, skip=_is_packaged):
            if isinstance(thing, dict) and id(thing) not in opened:
                opened.add(id(thing))
                parts.append(list(thing.items()))
    return fingerprint(parts, skip=_is_packaged)


def _members(cls: type) -> dict[str, Any]:
    """Its methods and constants. The function that holds its annotations would bring in its line number."""
    members = vars(cls).items()
    return {name: m for name, m in members if name[:2] != "__" or (callable(m) and name != "__annotate_func__")}


def _is_packaged(thing: object) -> bool:
    home = str(getattr(thing, "__module__", "")).partition(".")[0]
    return home in ("gymnasium", "tabrl") or (isinstance(thing, type) and is_library(thing))
