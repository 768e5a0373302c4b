"""The worlds and agents that a page may name.

`tabrl.world` and `find_algorithm` also take files and modules, so a name from a page goes through here or nowhere.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from tabrl import worlds
from tabrl.agents import Algorithm, Option, algorithms
from tabrl.errors import unknown
from tabrl.lab.state.limits import GROWTH, MOST_SIDE
from tabrl.model import MDP

GYMNASIUM = ("FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v4")


def one_of(kind: str, name: object, known: Iterable[str]) -> str:
    names = list(known)
    if name not in names:
        raise unknown(kind, name, names)
    return str(name)


def agent_named(name: str) -> Algorithm:
    return algorithms()[one_of("agent", name, algorithms())]


def world_names() -> list[str]:
    return [*_catalogue(), *GYMNASIUM]


def world_options(name: str) -> dict[str, Any]:
    """A world's options that are numbers or flags, with their defaults. The others could name a file."""
    entry = _catalogue().get(name)
    return {option: value for option, value in entry.options.items() if isinstance(value, int | float)} if entry else {}


def checked_world_options(name: str, given: Mapping[str, str]) -> dict[str, Any]:
    defaults, checked = world_options(name), {}
    for option, text in given.items():
        default = defaults[one_of(f"option of {name}", option, defaults)]
        is_size = type(default) is int and option != "seed"
        allowed = Option(at_most=max(GROWTH * default, MOST_SIDE)) if is_size else Option()
        checked[option] = allowed.read(option, text, type(default))
    return checked


def world_named(name: str, given: Mapping[str, str]) -> MDP:
    return worlds.model_of(one_of("world", name, world_names()), **checked_world_options(name, given))


def _catalogue() -> dict[str, Any]:
    return {entry.name: entry for entry in worlds.catalogue()}
