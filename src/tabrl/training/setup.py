"""A training job as plain data: the world, the settings, and any tables that were given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tabrl import worlds
from tabrl.agents import Algorithm, Option
from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.planning import policy_table, solve
from tabrl.training.settings import Settings, check_copies, settings_for
from tabrl.worlds import World


@dataclass(frozen=True)
class About:
    """What a result remembers of its algorithm, so that it can be shown without the code."""

    on_policy: bool
    predicts: bool
    exploring_starts: bool
    fingerprint: str
    wording: str = ""  # what other versions of Python go by, to know a user's rule again

    @classmethod
    def of(cls, algorithm: Algorithm) -> About:
        traits = algorithm.on_policy, algorithm.predicts, algorithm.exploring_starts
        return cls(*traits, algorithm.fingerprint(), algorithm.wording())


@dataclass(frozen=True, eq=False)
class Setup:
    world: World  # the one that training starts in
    settings: Settings
    about: About
    tables: Mapping[str, Floats] = frozendict()  # initial, policy, behaviour
    changes: Mapping[int, MDP] = frozendict()  # from when, in the budget's unit, in order

    @classmethod
    def create(cls, world: Any, algorithm: Algorithm, options: Mapping[str, Any]) -> Setup:
        world = worlds.world(world)
        options = {name: value for name, value in options.items() if value is not None}
        settings = settings_for(world, algorithm, options)
        tables = {
            name: _policy(world, options.get(name, "random"), settings.gamma)
            for name in ("policy", "behaviour")
            if getattr(settings, name)
        }
        if "behaviour" in tables:
            _check_coverage(world, tables["policy"], tables["behaviour"])
        if settings.initial is None:
            tables["initial"] = _initial(options["initial"], world, algorithm.predicts)
        return cls(world, settings, About.of(algorithm), tables, checked_changes(world, options.get("changes", {})))

    def continued_in(self, world: Any, position: int) -> Setup:
        """With a world that takes over once training has come this far. One with no model must be the same again."""
        if isinstance(self.world, MDP):
            return replace(self, changes=checked_changes(self.world, {**self.changes, position: world}))
        running = self.world.running(worlds.world(world))
        check_copies(running, self.settings)
        return replace(self, world=running)

    @property
    def worlds(self) -> list[World]:
        return [self.world, *self.changes.values()]

    def changes_before(self, position: int) -> int:
        """How many changes a run has met once it has trained this far."""
        return sum(when < position for when in self.changes)

    @cached_property
    def first_q(self) -> Floats:
        """One run's table before it learns."""
        legal = self.world.legal
        initial = self.tables.get("initial", self.settings.initial or 0.0)
        if self.about.predicts:
            return np.zeros((len(legal), 1)) + initial
        return np.where(legal | ~legal.any(axis=1, keepdims=True), initial, -np.inf)


def checked_changes(first: World, changes: Any) -> dict[int, MDP]:
    if not isinstance(changes, Mapping):
        raise InputError("changes says when each new world takes over, as in {1000: other_world}.")
    when = Option(at_least=0)
    models = {when.read("The time of a change", time, int): worlds.model_of(new) for time, new in changes.items()}
    for new in models.values():
        if new.legal.shape != first.legal.shape:
            raise InputError(f"{new.name} cannot take over from {first.name}: it needs the same states and actions.")
        # A wall, which has no actions, may come and go.
        was = first.legal | ~first.legal.any(axis=1, keepdims=True)
        if (new.legal != was)[new.legal.any(axis=1)].any():
            raise InputError(f"{new.name} cannot take over from {first.name}: it needs the same legal actions.")
    return dict(sorted(models.items()))


def _policy(world: World, policy: Any, gamma: float) -> Floats:
    if isinstance(policy, str) and policy == "optimal":
        policy = solve(world, gamma).policy
    return np.array(policy_table(world, policy))


def _check_coverage(world: World, policy: Floats, behaviour: Floats) -> None:
    if len(uncovered := np.argwhere((policy > 0) & (behaviour == 0))):
        state, action = world.state_name(uncovered[0, 0]), world.action_name(uncovered[0, 1])
        raise InputError(f"policy takes {action} in state {state} and behaviour never does. Give it some chance.")


def _initial(given: Any, world: World, predicts: bool) -> Floats:
    shape = (world.n_states,) if predicts else world.legal.shape
    try:
        table = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"initial must be a number, or a table of numbers with shape {shape}.") from error
    if table.shape != shape:
        raise InputError(f"initial must be a number, or a table with shape {shape}, not {table.shape}.")
    if not np.isfinite(table if predicts else table[world.legal]).all():
        raise InputError("initial has a value that is not finite. Replace it with a number.")
    return np.where(np.isfinite(table), table, 0.0).reshape(world.n_states, -1)
