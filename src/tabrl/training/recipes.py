"""The command, and the Python, that repeat a result or a variation of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tabrl import worlds
from tabrl.agents import Algorithm
from tabrl.model.source import Source
from tabrl.training.api import merged
from tabrl.training.result import Result
from tabrl.training.settings import DEFAULT_RUNS
from tabrl.training.setup import Setup
from tabrl.words import literal, quoted
from tabrl.worlds import BlackBox, World


@dataclass(frozen=True)
class Recipe:
    """Where the world or the rule was made in Python, or a table was given, there is no command. The Python then
    uses plain names for those things: `world`, `rule`, `initial`, `policy`, `behaviour` and `changes`.
    """

    command: str | None
    python: str


def recipe(result: Result, algorithm: Algorithm | None = None, /, **changes: Any) -> Recipe:
    """How to train this result again. `changes` are options of `train`, or the world's `time_limit`."""
    world, options = varied(result.setup, changes)
    agent = _agent_name(result, algorithm or result.algorithm)
    usual = {"gamma": world.gamma, "runs": 1 if isinstance(world, BlackBox) else DEFAULT_RUNS}
    objects = [name for name, value in options.items() if not isinstance(value, str | int | float)]
    plain = {name: value for name, value in options.items() if name not in objects and value != usual.get(name)}

    limit = {"time_limit": changes["time_limit"]} if "time_limit" in changes else {}
    name, own = (repr(world.source.name), world.source.options) if world.source else ("world", limit)
    made = f"tabrl.world({', '.join([name, *keywords(own)])})" if own else name
    arguments = [made, repr(agent) if agent else "rule", *keywords(plain), *(f"{name}={name}" for name in objects)]
    python = f"tabrl.train({', '.join(arguments)})"
    if not (world.source and agent) or objects:
        return Recipe(None, python)
    return Recipe(quoted(["tabrl", "train", *world_words(world.source, agent), *flags(plain)]), python)


def varied(setup: Setup, changes: Mapping[str, Any]) -> tuple[World, dict[str, Any]]:
    """The world and the options for `train`."""
    options = dict(changes)
    limit = {"time_limit": options.pop("time_limit")} if "time_limit" in options else {}
    settings = setup.settings
    tables = {name: table for name, table in setup.tables.items() if getattr(settings, name) in (None, "given")}
    if "initial" in tables and setup.about.predicts:
        tables["initial"] = tables["initial"][:, 0]
    later = {when: worlds.world(world, **limit) for when, world in setup.changes.items()}
    given = settings.as_options() | tables | ({"changes": later} if later else {})
    return worlds.world(setup.world, **limit), merged(given, options)


def as_flags(changes: Mapping[str, Any]) -> str:
    """Changes to a recipe, as they would be typed."""
    limit = ["--set", f"time_limit={changes['time_limit']}"] if "time_limit" in changes else []
    return quoted([*limit, *flags({name: value for name, value in changes.items() if name != "time_limit"})])


def world_words(source: Source, *agents: str) -> list[str]:
    """The arguments that name a world to a command, with any agents in their place after its name."""
    names = [f"./{name}" if name.startswith("-") else name for name in (source.name, *agents)]
    return [*names, *(word for name, value in source.options.items() for word in ("--set", f"{name}={_set(value)}"))]


def _agent_name(result: Result, algorithm: Algorithm | None) -> str | None:
    if not result.setup.about.fingerprint:
        return result.settings.agent
    from_file = algorithm and algorithm.rule.__module__.startswith("rule:")
    return algorithm.rule.__code__.co_filename if algorithm and from_file else None


def flags(options: Mapping[str, Any]) -> list[str]:
    texts = {
        name: str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        for name, value in options.items()
    }
    return [*(f"--{name.replace('_', '-')}", text) for name, text in texts.items()]


def keywords(options: Mapping[str, Any]) -> list[str]:
    return [f"{name}={value!r}" for name, value in options.items()]


def _set(value: Any) -> str:
    """Text goes bare, unless --set would take it for something else."""
    bare = isinstance(value, str) and value.isprintable() and literal(value.strip()) == value
    return str(value) if bare else repr(value)
