"""Checking that a custom environment speaks Gymnasium's interface: many are still written for the old Gym."""

import inspect
from typing import Any

import gymnasium
import numpy as np

from tabrl.errors import InputError
from tabrl.model.checks import brief


def check_interface(name: str, env: Any) -> None:
    if not hasattr(env, "observation_space"):
        raise InputError(f"{name} has no observation_space. Set one, such as gymnasium.spaces.Discrete(n).")
    if not any(p.name == "seed" or p.kind is p.VAR_KEYWORD for p in inspect.signature(env.reset).parameters.values()):
        raise InputError(f"{name}'s reset takes no seed. Define it as reset(self, *, seed=None, options=None).")
    first = env.reset(seed=0)
    if not (isinstance(first, tuple) and len(first) == 2 and isinstance(first[1], dict)):
        raise InputError(f"{name}'s reset returned {brief(first)}. It must return (observation, info), with a dict.")
    if isinstance(env.action_space, gymnasium.spaces.Discrete) and len(step := env.step(_an_action(env, first))) != 5:
        wanted = "(observation, reward, terminated, truncated, info)"
        raise InputError(f"{name}'s step returned {len(step)} values. It must return {wanted}.")


def _an_action(env: Any, after_reset: Any) -> int:
    return int(env.action_space.start + np.argmax(after_reset[1].get("action_mask", 1)))
