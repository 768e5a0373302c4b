"""A world with no model: all that we can do is step it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
lazy import gymnasium

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Bools
from tabrl.model.checks import discount, time_limit, whole
from tabrl.model.limits import check_size
from tabrl.model.mdp import EPISODIC_CAP
from tabrl.model.observations import Encoder
from tabrl.model.source import Source
from tabrl.worlds.gym.axes import Axis, encoder
lazy from tabrl.worlds.gym import copies

type Env = gymnasium.Env[Any, Any]
type Recipe = tuple[str, dict[str, Any]]  # a Gymnasium id, and its options


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BlackBox:
    """A Gymnasium environment whose dynamics are not known. It answers to the same names as an MDP where it can."""

    axes: tuple[Axis, ...]
    n_actions: int
    action_offset: int = 0  # added to a table's action to get the environment's

    name: str
    why_no_model: str
    gamma: float = 0.99
    time_limit: int | None = None
    action_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    source: Source | None = None

    recipe: Recipe | None = None  # how to make it anew
    original: Env | None = None  # or an environment to copy
    copyable: bool = True  # if not, `make` returns the user's own, so only one run can use it at a time

    layout = None
    hazard = None
    episodic = True

    def __post_init__(self) -> None:
        vars(self).update(
            n_actions=whole("The number of actions", self.n_actions, 1),
            action_offset=whole("The first action", self.action_offset),
            name=str(self.name),
            gamma=discount(self.gamma),
            time_limit=time_limit(self.time_limit),
            action_names=tuple(map(str, self.action_names)) if len(self.action_names) == self.n_actions else (),
            notes=tuple(map(str, self.notes)),
        )
        check_size(self.name, self.n_states, self.n_actions)

    def make(self) -> Env:
        """A fresh environment that shares nothing with any other, and truncates at the time limit."""
        if self.original is not None:
            return copies.with_limit(self.original, self.time_limit, self.copyable)
        if self.recipe is None:
            raise InputError(
                f"{self.name} is a custom environment, and a file cannot hold its code. "
                "The result can be viewed; to train on, give the environment: result.train_on(world=env)."
            )
        env = copies.from_recipe(*self.recipe, self.time_limit)
        if getattr(env.action_space, "n", None) != self.n_actions:
            raise InputError(f"{self.name} no longer has {self.n_actions} actions. Train on it afresh.")
        return env

    @property
    def can_be_made(self) -> bool:
        """False for a custom environment that came out of a file."""
        return self.original is not None or (self.recipe is not None and self.recipe[0] in gymnasium.registry)

    def running(self, other: World) -> BlackBox:
        """This world, with its bins and its time limit, on the environment of another."""
        if not isinstance(other, BlackBox) or other._form != self._form:
            raise InputError(f"{other.name} cannot take over from {self.name}. Give the same kind of environment.")
        return replace(self, recipe=other.recipe, original=other.original, copyable=other.copyable)

    @property
    def _form(self) -> object:
        return self.n_actions, self.action_offset, [axis if axis.high is None else axis.path for axis in self.axes]

    def with_details(self, **details: Any) -> BlackBox:
        return replace(self, source=details.pop("source", None), **details)

    @cached_property
    def encode(self) -> Encoder:
        """`encode(observation)` is the state that an observation stands for."""
        return encoder(self.name, self.axes)

    @property
    def state_shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def n_states(self) -> int:
        return math.prod(self.state_shape)

    @cached_property
    def legal(self) -> Bools:
        return np.ones((self.n_states, self.n_actions), bool)

    @property
    def episode_cap(self) -> int:
        return self.time_limit or EPISODIC_CAP

    def state_name(self, state: int) -> str:
        positions = np.unravel_index(state, self.state_shape)
        labels = [axis.label(int(position)) for axis, position in zip(self.axes, positions, strict=True)]
        return labels[0] if len(labels) == 1 else f"({','.join(labels)})"

    def action_name(self, action: int) -> str:
        return self.action_names[action] if self.action_names else str(action + self.action_offset)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        return f"<BlackBox {self.name}: {self.n_states:,} states, {self.n_actions:,} actions>"


type World = MDP | BlackBox
