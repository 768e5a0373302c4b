"""Making environments, and independent copies of them."""

import copy
import inspect
import warnings
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from gymnasium.envs.registration import EnvSpec
lazy from gymnasium.utils.env_checker import data_equivalence

from tabrl.errors import InputError
from tabrl.worlds.gym.blackbox import Env, Recipe

DISPLAYS = (wrappers.HumanRendering, wrappers.RecordVideo, wrappers.RenderCollection)
HARMLESS = (
    *DISPLAYS,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.TimeLimit,
)


def layers(env: Env) -> Iterator[Any]:
    """The wrappers from the outside in, and then the environment itself."""
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env
    yield env


def meddler(env: Env) -> str | None:
    """The name of a wrapper that may change what the environment does."""
    for wrapper in list(layers(env))[:-1]:
        if type(wrapper) not in HARMLESS or vars(wrapper).keys() & {"step", "reset"}:
            return type(wrapper).__name__
    return None


def limit_of(env: Env) -> int | None:
    return min((layer._max_episode_steps for layer in layers(env) if type(layer) is wrappers.TimeLimit), default=None)


def from_recipe(env_id: str, options: dict[str, Any], time_limit: int | None) -> Env:
    """Make an environment that is already registered: an id from a file never causes an import."""
    if env_id not in gymnasium.registry:
        raise InputError(f"Gymnasium does not know {env_id}. Import the package that registers it first.")
    try:
        return gymnasium.make(gymnasium.registry[env_id], time_limit or -1, disable_env_checker=True, **options)
    except Exception as error:  # an environment's constructor can raise anything
        cause = " ".join(str(error.__cause__ or error).split())
        raise InputError(f"Gymnasium cannot make {env_id} ({type(error).__name__}: {cause}).") from error


def duplicate(env: Env) -> Env:
    """A deep copy. A table like Gymnasium's can hold a million tuples, which cannot change and so are shared."""
    P, copied = vars(env.unwrapped).get("P"), {}
    if type(P) is dict and all(type(row) is dict for row in P.values()):
        for outcomes in (*row.values() for row in P.values()):
            if type(outcomes) is list and all(type(outcome) is tuple for outcome in outcomes):
                copied[id(outcomes)] = outcomes.copy()
    return copy.deepcopy(env, copied)


def private_copy(env: Env) -> Env | None:
    """A copy that draws nothing and that the user's later changes cannot reach, or None if there can be none."""
    if any(_captures_an_environment(value) for layer in layers(env) for value in vars(layer).values()):
        return None
    try:
        twin = duplicate(_without(env, ()))
    except Exception:  # it holds a window, a socket, a lock or the like
        return None
    if twin.unwrapped.render_mode == "human":
        twin.unwrapped.render_mode = None
    return twin


def with_limit(original: Env, time_limit: int | None, copyable: bool) -> Env:
    env = duplicate(original) if copyable else original
    if limit_of(env) == time_limit:
        return env
    env = _without(env, (wrappers.TimeLimit,))
    return wrappers.TimeLimit(env, time_limit) if time_limit else env


def options_of(spec: EnvSpec) -> dict[str, Any]:
    return {name: value for name, value in spec.kwargs.items() if name != "render_mode"}


def recipe_of(env: Env) -> Recipe | None:
    """The id and options that make this very environment, unless it was wrapped or changed after it was made."""
    spec = env.unwrapped.spec
    if spec is None or meddler(env):
        return None
    options = options_of(spec)
    try:
        with warnings.catch_warnings(action="ignore"):
            mine, fresh = (_settings(each) for each in (duplicate(env), from_recipe(spec.id, options, None)))
            return (spec.id, options) if data_equivalence(mine, fresh, exact=True) else None
    except Exception:  # whatever cannot be made or compared has no recipe
        return None


def _settings(env: Env) -> dict[str, Any]:
    env.reset(seed=0)
    plain = (int, float, str, list, tuple, dict, np.ndarray, np.generic)
    found = vars(env.unwrapped).items()
    return {name: v for name, v in found if name != "render_mode" and (isinstance(v, plain) or callable(v))}


def _without(env: Env, unwanted: tuple[type, ...]) -> Env:
    """The same environment, less these wrappers and those that only display. The original is left as it is."""
    if not isinstance(env, gymnasium.Wrapper):
        return env
    inner = _without(env.env, unwanted)
    if type(env) in (*unwanted, *DISPLAYS):
        return inner
    if inner is not env.env:
        env = copy.copy(env)
        env.env = inner
    return env


def _captures_an_environment(value: Any) -> bool:
    """A function is shared by copies, so one that names an environment would go on reading the original."""
    if not inspect.isfunction(value) or (value.__module__ or "").startswith("gymnasium."):
        return False
    names = inspect.getclosurevars(value)
    captured = [*names.nonlocals.values(), *names.globals.values(), *(value.__defaults__ or ())]
    return any(isinstance(getattr(each, "__self__", each), gymnasium.Env) for each in captured)
