"""Watching how the program seeds its sources of chance."""

import pickle
import random
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from tabrl.diagnosis.checking.record import Seeding
from tabrl.diagnosis.checking.watching.log import Log
from tabrl.diagnosis.checking.watching.plain import plain

GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
GLOBAL_STATES: dict[str, Callable[[], Any]] = {
    "random": random.getstate,
    "numpy": lambda: plain(np.random.get_state()),  # noqa: NPY002
}


class Chance:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.seedings: list[Seeding] = []
        self.untouched = {source: state() for source, state in GLOBAL_STATES.items()}
        self.drawn_from: set[str] = set()
        self.places: set[int] = set()
        # By the line that made each: the latest generator, and its state when the next episode began.
        self.generators: dict[int, Any] = {}
        self.fresh: dict[int, Any] = {}
        self.states: dict[int, bytes] = {}

    def seed(self, place: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        source = _source(function)
        if source in GLOBAL_STATES:
            idle = not self._was_drawn_from(source)
        else:
            idle = place in self.generators and self.states.get(place) == pickle.dumps(self.generators[place])
        result = function(*arguments, **keywords)
        if source in GLOBAL_STATES and idle:
            self.untouched[source] = GLOBAL_STATES[source]()
        owner = getattr(function, "__self__", None)
        generator = getattr(owner, "np_random", None) if source == "actions" else owner if result is None else result
        if source not in GLOBAL_STATES and isinstance(generator, GENERATORS):
            self.generators[place] = self.fresh[place] = generator
        if not idle or place not in self.places:  # seeding again what no episode draws from changes nothing
            self.note(place, source, next(iter([*arguments, *keywords.values()]), None))
        return result

    def begin_episode(self) -> None:
        while self.fresh:
            place, generator = self.fresh.popitem()
            self.states[place] = pickle.dumps(generator)

    def note(self, place: int, source: str, seed: Any) -> None:
        self.places.add(place)
        self.seedings.append(Seeding(place, source, plain(seed), self.log.n_steps))

    def unseeded(self, environments: Iterable[Any]) -> list[str]:
        used = {source for source in GLOBAL_STATES if self._was_drawn_from(source)}
        for env in environments:
            holders = {"actions": getattr(env, "action_space", None), "world": getattr(env, "unwrapped", None)}
            used |= {source for source, holder in holders.items() if _has_generator(holder)}
        used |= {seeding.source for seeding in self.seedings if seeding.source == "generator"}
        return sorted(used - {seeding.source for seeding in self.seedings if seeding.seed is not None})

    def _was_drawn_from(self, source: str) -> bool:
        if source not in self.drawn_from and GLOBAL_STATES[source]() != self.untouched[source]:
            self.drawn_from.add(source)
        return source in self.drawn_from


def _has_generator(holder: Any) -> bool:
    """Gymnasium makes one when it is first needed."""
    return isinstance(getattr(holder, "_np_random", None), GENERATORS)


def _source(function: Any) -> str:
    if function is random.seed:
        return "random"
    if function is np.random.seed:
        return "numpy"
    owner = getattr(function, "__self__", None)
    return "world" if hasattr(owner, "step") else "actions" if hasattr(owner, "contains") else "generator"
