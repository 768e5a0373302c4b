"""What we know about Gymnasium's own small environments."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.envs.toy_text.frozen_lake import MAPS

from tabrl.errors import InputError, unknown
from tabrl.model import MDP, Cell
from tabrl.model.checks import brief, number
from tabrl.worlds.builtin.cliff import cliff
from tabrl.worlds.builtin.lake import lake_rules
from tabrl.worlds.grids import Grid, build, with_map

ACTION_NAMES = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pick up", "drop off"),
    "BlackjackEnv": ("stick", "hit"),
    "CartPoleEnv": ("left", "right"),
    "MountainCarEnv": ("left", "coast", "right"),
}


def frozen_lake(
    desc: Any = None,
    map_name: str = "4x4",
    is_slippery: bool = True,
    success_rate: float = 1 / 3,
    reward_schedule: Any = (1, 0, 0),
) -> Grid:
    if desc is None and map_name not in list(MAPS):
        raise unknown("map_name", map_name, MAPS)
    if not isinstance(reward_schedule, list | tuple) or len(reward_schedule) != 3:
        raise InputError(
            f"reward_schedule must be (goal, hole, step), such as (1, 0, 0), not {brief(reward_schedule)}."
        )
    slip = 1 - number("success_rate", success_rate, 0, 1) if is_slippery else 0
    return with_map(lake_rules(slip, *reward_schedule), MAPS[map_name] if desc is None else desc)


def cliff_walking(is_slippery: bool = False) -> Grid:
    return replace(cliff(slip=2 / 3 if is_slippery else 0), gamma=0.99)


# By entry point. Our builder makes the same table as these classes do, and far sooner on a large map.
GRIDS: dict[Any, Callable[..., Grid]] = {
    "gymnasium.envs.toy_text.frozen_lake:FrozenLakeEnv": frozen_lake,
    "gymnasium.envs.toy_text.cliffwalking:CliffWalkingEnv": cliff_walking,
}


def action_names(env: Any) -> tuple[str, ...]:
    theirs = [kind.__name__ for kind in type(env).__mro__ if kind.__module__.startswith("gymnasium.envs.")]
    names = ACTION_NAMES.get(theirs[0], ()) if theirs else ()
    return names if len(names) == env.action_space.n else ()


def follows_its_table(env: Any) -> bool:
    """Whether `step` and `reset` are Gymnasium's own, which draw from `P` and the start distribution as they stand."""
    kind = next((kind for kind in (FrozenLakeEnv, CliffWalkingEnv, TaxiEnv) if isinstance(env, kind)), None)
    return kind is not None and is_unchanged(env, kind)


def is_unchanged(env: Any, kind: type) -> bool:
    """Whether `step` and `reset` are the ones written in the class's own file."""
    files = {getattr(getattr(method, "__code__", None), "co_filename", None) for method in (env.step, env.reset)}
    return files == {inspect.getfile(kind)}


def masked_table(taxi: Any) -> dict[int, dict[int, Any]]:
    return {s: {int(a): row[a] for a in np.flatnonzero(taxi.action_mask(s))} for s, row in taxi.P.items()}


def described(model: MDP, env: Any) -> MDP:
    """The model with the names, layout and hazards that its class implies."""
    if isinstance(env, TaxiEnv) and model.n_states == 500:
        places = ("R", "G", "Y", "B", "aboard")
        parts = map(env.decode, range(500))
        return model.with_details(state_names=[f"({r},{c}) {places[at]} to {places[to]}" for r, c, at, to in parts])
    if not isinstance(env, FrozenLakeEnv | CliffWalkingEnv):
        return model
    layout = build(frozen_lake(env.desc) if isinstance(env, FrozenLakeEnv) else cliff_walking()).layout
    assert layout is not None
    if (layout.cells.size, len(layout.moves)) != (model.n_states, model.n_actions):
        return model
    entered = layout.cells.ravel()[model.next_state]
    if (np.isin(entered, [Cell.HOLE, Cell.GOAL]) != model.terminated).any():
        return model  # the table was edited, and the map no longer shows it
    if isinstance(env, FrozenLakeEnv):
        return replace(model, layout=layout, hazard=(entered == Cell.HOLE) & (model.origins() != model.next_state))
    return replace(model, layout=layout, hazard=(model.next_state == env.start_state_index) & (model.reward <= -100))
