"""The worlds and agents that a page may name: the built-in ones, and those named when the lab was started.

`tabrl.world` and `find_algorithm` also take files and modules, so a name from a page goes through here or nowhere.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from tabrl import worlds
from tabrl.agents import Algorithm, Option, algorithms, find_algorithm
from tabrl.errors import unknown
from tabrl.lab.state.limits import GROWTH, MOST_SIDE
from tabrl.model import MDP

GYMNASIUM = ("FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v4")

_own_worlds: dict[str, MDP] = {}
_own_agents: dict[str, Algorithm] = {}


def add_world(spec: str, options: Mapping[str, Any]) -> str:
    """Offer a world from the command line, never from a page. Returns the name by which a page knows it."""
    if spec in world_names() and not options:
        return spec
    name = f"{spec} (as given)" if spec in world_names() else spec
    _own_worlds[name] = worlds.model_of(spec, **options)
    return name


def add_agent(spec: str) -> str:
    """Likewise an agent."""
    algorithm = find_algorithm(spec)
    if algorithm.built_in:
        return algorithm.name
    _own_agents[spec] = algorithm
    return spec


def one_of(kind: str, name: object, known: Iterable[str]) -> str:
    names = list(known)
    if name not in names:
        raise unknown(kind, name, names)
    return str(name)


def agents() -> dict[str, Algorithm]:
    """The user's own first, and predictors last."""
    return _own_agents | dict(sorted(algorithms().items(), key=lambda item: (item[1].predicts, item[0])))


def agent_named(name: str) -> Algorithm:
    return agents()[one_of("agent", name, agents())]


def world_names() -> list[str]:
    return [*_own_worlds, *(entry.name for entry in worlds.catalogue()), *GYMNASIUM]


def world_options(name: str) -> dict[str, Any]:
    """A world's options that are numbers or flags, with their defaults. The others could name a file."""
    options = next((entry.options for entry in worlds.catalogue() if entry.name == name), {})
    return {option: value for option, value in options.items() if isinstance(value, int | float)}


def checked_world_options(name: str, given: Mapping[str, str]) -> dict[str, Any]:
    defaults, checked = world_options(name), {}
    for option, text in given.items():
        default = defaults[one_of(f"option of {name}", option, defaults)]
        is_size = type(default) is int and option != "seed"
        allowed = Option(at_most=max(GROWTH * default, MOST_SIDE)) if is_size else Option()
        checked[option] = allowed.read(option, text, type(default))
    return checked


def world_named(name: str, given: Mapping[str, str]) -> MDP:
    options = checked_world_options(one_of("world", name, world_names()), given)
    return _own_worlds.get(name) or worlds.model_of(name, **options)
