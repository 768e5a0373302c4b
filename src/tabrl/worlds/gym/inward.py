"""Gymnasium in: an id or an environment becomes a model if it has one that can be trusted, and a BlackBox if not."""

import importlib
from dataclasses import replace
from typing import Any

import gymnasium
from gymnasium.envs import registration
from gymnasium.envs.toy_text import BlackjackEnv, TaxiEnv

from tabrl.errors import InputError, unknown
from tabrl.model import MDP
from tabrl.model.checks import brief
from tabrl.signatures import parameters_of
from tabrl.worlds.builtin.blackjack import gymnasium_blackjack
from tabrl.worlds.grids import Grid
from tabrl.worlds.gym import copies, toy_text
from tabrl.worlds.gym.blackbox import BlackBox, Env, Recipe, World
from tabrl.worlds.gym.interface import check_interface, surprises
from tabrl.worlds.gym.luck import Luck
from tabrl.worlds.gym.outward import WorldEnv
from tabrl.worlds.gym.spaces import axes_of
from tabrl.worlds.options import check_options, defaults_of
from tabrl.worlds.registry import entries
lazy from tabrl.worlds.gym.crosscheck import MismatchError, cross_check, sample_start

SPACES = ("observation_space", "action_space")
OWN_OPTIONS = {"bins": None, "bounds": None, "action_mask": False}


def find_id(given: str) -> tuple[str, tuple[str, ...]]:
    """The registered id that a name means, and a note if that one has taken the place of a retired one."""
    module, _, env_id = given.rpartition(":")
    if module:
        try:
            importlib.import_module(module)
        except (ImportError, TypeError) as error:
            raise InputError(f"Cannot import {module} for {env_id}: {error}. Check the name, or install it.") from error
    if env_id in gymnasium.registry:
        return env_id, ()
    family, _, version = env_id.lower().partition("-v")
    kin = [spec for spec in gymnasium.registry.values() if spec.id.lower().partition("-v")[0] == family]
    if kin and (not version or version.isdecimal()):
        latest = max(kin, key=lambda spec: spec.version or 0)
        if same := [spec.id for spec in kin if spec.id.lower() == env_id.lower()]:
            return same[0], ()
        if not version:
            return latest.id, ()
        if int(version) < (latest.version or 0):
            return latest.id, (f"Gymnasium has retired {env_id}, so this is its successor, {latest.id}.",)
    small = [spec.id for spec in gymnasium.registry.values() if "toy_text" in str(spec.entry_point)]
    raise unknown("world", given, [*sorted(entries()), *dict.fromkeys(small + [spec.id for spec in kin])])


def from_id(env_id: str, options: dict[str, Any]) -> World | Grid:
    spec = gymnasium.registry[env_id]
    options.pop("render_mode", None)
    if (make_grid := toy_text.GRIDS.get(spec.entry_point)) and not spec.additional_wrappers:
        options = copies.options_of(spec) | options
        check_options(env_id, options, defaults_of(make_grid))
        return replace(make_grid(**options), name=env_id, time_limit=spec.max_episode_steps)
    own = {name: options.pop(name) for name in OWN_OPTIONS if name in options}
    _check_constructor(spec, options)
    return from_env(copies.from_recipe(env_id, options, spec.max_episode_steps), own, (env_id, options))


def from_env(env: Env, options: dict[str, Any], recipe: Recipe | None = None) -> World:
    inner = env.unwrapped
    name = inner.spec.id if inner.spec else type(inner).__name__
    check_options(name, options, OWN_OPTIONS)
    for space in SPACES:
        if not hasattr(env, space):
            raise InputError(f"{name} has no {space}. Set one, such as gymnasium.spaces.Discrete(n).")
    if not isinstance(env.action_space, gymnasium.spaces.Discrete):
        raise InputError(
            f"{name} has the actions {brief(env.action_space)}. A table needs Discrete ones: wrap it to offer a few."
        )
    masked, bins, bounds = options.get("action_mask", False), options.get("bins"), options.get("bounds")
    if masked and not isinstance(inner, TaxiEnv):
        raise InputError(f"action_mask is an option of Taxi, not of {name}. Leave it out.")
    with Luck():  # all that follows may step the environment
        if _is_custom(inner):
            check_interface(name, copies.private_copy(inner) or inner)
        if isinstance(found := _model(name, env, masked), str):
            if masked:
                raise InputError(f"action_mask needs a model, and {name} has none: {found}. Leave it out.")
            return _black_box(name, env, found, recipe, bins, bounds)
    axes_of(name, env, bins, bounds)  # refuses bins where there is nothing to bin
    limit = min(filter(None, (copies.limit_of(env), found.time_limit)), default=None)
    return found.with_details(time_limit=limit, action_names=found.action_names or toy_text.action_names(inner))


def _is_custom(env: Env) -> bool:
    return not type(env).__module__.startswith(("gymnasium.", "tabrl."))


def _black_box(name: str, env: Any, why_no_model: str, recipe: Recipe | None, bins: Any, bounds: Any) -> BlackBox:
    twin = None if recipe else copies.private_copy(env)
    spare = copies.duplicate(twin) if twin else env
    box = BlackBox(
        axes=axes_of(name, spare, bins, bounds),
        n_actions=int(env.action_space.n),
        action_offset=int(env.action_space.start),
        name=name,
        why_no_model=why_no_model,
        time_limit=copies.limit_of(env),
        action_names=() if copies.meddler(env) else toy_text.action_names(env.unwrapped),
        recipe=copies.recipe_of(twin) if twin else recipe,
        original=None if recipe else twin or env,
        copyable=bool(recipe or twin),
    )
    notes = [f"{name} has no exact model: {why_no_model}."]
    if binned := [f"{axis.size} from {axis.low:.3g} to {axis.high:.3g}" for axis in box.axes if axis.high is not None]:
        notes.append(f"Observations are put in bins: {'; '.join(binned)}.")
    if box.copyable and (_is_custom(env.unwrapped) or copies.meddler(env)):
        notes += surprises(box, spare)
    return box.with_details(notes=notes)


def _check_constructor(spec: registration.EnvSpec, options: dict[str, Any]) -> None:
    if not options:
        return
    try:
        maker: Any = (
            spec.entry_point if callable(spec.entry_point) else registration.load_env_creator(str(spec.entry_point))
        )
    except ImportError, gymnasium.error.Error:
        return  # making it will say what is missing
    defaults = defaults_of(maker) | OWN_OPTIONS
    if any(each.kind is each.VAR_KEYWORD for each in parameters_of(maker)):
        defaults = dict.fromkeys(options) | defaults
    check_options(spec.id, options, defaults)


def _model(name: str, env: Env, masked: bool) -> MDP | str:
    """The environment's true model, or the reason that it has none."""
    inner: Any = env.unwrapped
    if type(inner) is BlackjackEnv and toy_text.is_unchanged(inner, BlackjackEnv) and not copies.meddler(env):
        return gymnasium_blackjack(inner.sab, inner.natural).with_details(name=name)
    if type(inner) is WorldEnv and inner.is_pristine() and not copies.meddler(env):
        return inner.world
    spaces = [getattr(inner, space, None) for space in SPACES]
    if not hasattr(inner, "P") or not all(isinstance(s, gymnasium.spaces.Discrete) and s.start == 0 for s in spaces):
        return "it publishes no table of its transitions"
    if wrapper := copies.meddler(env):
        return f"the {wrapper} wrapper may change what its P table describes"
    if getattr(inner, "fickle_passenger", False):
        return "its P table leaves out the passenger's change of mind"
    P = toy_text.masked_table(inner) if masked else inner.P
    if toy_text.follows_its_table(inner):
        return toy_text.described(MDP.from_table(P, inner.initial_state_distrib, name=name), inner)
    return _checked_model(name, inner, P)


def _checked_model(name: str, inner: Any, P: Any) -> MDP | str:
    env, size = copies.private_copy(inner) or inner, (int(inner.observation_space.n), int(inner.action_space.n))
    try:
        start = sample_start(env, size[0], getattr(inner, "initial_state_distrib", None))
        model = MDP.from_table(P, start, name=name)
        if (model.n_states, model.n_actions) != size:
            return "its P table is not the size of its spaces"
        limit = cross_check(env, model, P)
    except MismatchError as mismatch:
        return str(mismatch)
    except InputError as error:
        return f"its P table cannot be used ({str(error).rstrip('.')})"
    note = f"The model is {name}'s P table, which agreed with a sample of its real steps."
    return toy_text.described(model.with_details(time_limit=limit, notes=(note,)), inner)
