"""Putting an algorithm and its settings together into what the loop takes."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from tabrl.agents import Algorithm
from tabrl.agents.algorithm import Memory, Rule
from tabrl.agents.compiling import compilable, refuse_other_randomness
from tabrl.agents.exploration import EpsilonGreedy, GivenPolicy, Softmax, UpperConfidence
from tabrl.agents.memory import Model, Sizes, Traces
from tabrl.agents.memory.naming import arrays_in
from tabrl.agents.replay import Buffer, with_replay
from tabrl.agents.schedules import count_power, schedule
from tabrl.agents.slips import explaining
from tabrl.agents.step_sizes import ByCount, SameForAll
from tabrl.kernel import kernel
from tabrl.kernel.rows import columns_of
from tabrl.model import MDP
from tabrl.training.loop import LANES, Lanes, Limits, Loop, Plan, Traits, loop_for
from tabrl.training.sampler import has_chance
from tabrl.training.setup import Setup
from tabrl.worlds import World

FIRST_ROOM = 2**16  # entries in a long array, such as an episode's steps; it grows when that is not enough
CACHED_BYTES = 6 * 2**20  # about what a core keeps near at hand

_compiled: dict[object, Loop] = {}
_compiling = Lock()  # so that threads which want the same loop make it once


class Learner:
    def __init__(self, setup: Setup, algorithm: Algorithm) -> None:
        self.setup, self.settings, self.algorithm = setup, setup.settings, algorithm
        self.schedules = [schedule(getattr(self.settings, name)) for name in ("alpha", "epsilon", "temperature")]
        words = algorithm.words()
        self.traits = Traits(
            looks_ahead="next_action" in words,
            wants_probability="probability" in words,
            exploring_starts=algorithm.exploring_starts,
            has_copies=self.settings.copies > 1,
            decays=any(each.span for each in self.schedules),
            counts_visits=self.settings.count_visits,
            predicts=algorithm.predicts,
        )
        self.sizes = self._sizes()
        self.memories = {name: extra for name, extra in algorithm.extras.items() if isinstance(extra, Memory)}
        if self.settings.replay:
            self.memories["replay"] = Memory(Buffer.allocate, Buffer)

    def plan(self, world: World) -> Plan:
        alpha, epsilon, temperature = self.schedules
        return Plan(
            gamma=self.settings.gamma,
            alpha=alpha,
            epsilon=epsilon,
            temperature=temperature,
            decays_each_step=any(each.counts_steps for each in self.schedules),
            actions=columns_of(world.n_actions),
            exploration=self._exploration(),
            episode_cap=world.episode_cap,
            abreast=self.abreast,
        )

    @cached_property
    def abreast(self) -> int:
        """How many runs take turns. It helps while a step is short, and all their tables stay in the cache."""
        if any(wanted.kind in (Model, Traces) for wanted in self.memories.values()):
            return 1
        return min(LANES, max(1, CACHED_BYTES // (self.setup.first_q.nbytes + self.memory_bytes(room=0))))

    def allocate(self, runs: int, room: int) -> dict[str, Any]:
        """Fresh memory for some runs, by argument name, with no more than this room in the long arrays."""
        sizes = self.sizes
        sizes = replace(sizes, runs=runs, episode=min(room, sizes.episode), outcomes=min(room, sizes.outcomes))
        memory = {name: wanted.allocate(sizes) for name, wanted in self.memories.items()}
        if count_power(self.settings.alpha):
            memory["alpha"] = sizes.zeros(*sizes.first_q.shape, dtype=np.int64)
        return memory

    def memory_bytes(self, room: int) -> int:
        """The size of one run's memory."""
        return sum(array.itemsize * math.prod(array.shape[1:]) for _, array in arrays_in(self.allocate(0, room)))

    def step_sizes(self, memory: Mapping[str, Any]) -> SameForAll | ByCount:
        power = count_power(self.settings.alpha)
        return ByCount(power, memory["alpha"]) if power else SameForAll()

    def extras(self, memory: Mapping[str, Any]) -> tuple[Any, ...]:
        own = tuple(
            memory[name] if isinstance(extra, Memory) else extra.argument(name, self.settings.options[name])
            for name, extra in self.algorithm.extras.items()
        )
        return (memory["replay"], self.settings.replay, own) if self.settings.replay else own

    def around(self, rule: Rule) -> Rule:
        """The rule with whatever the settings wrap around it."""
        return with_replay(rule) if self.settings.replay else rule

    def compile(self, world: Any, plan: Plan, lanes: Lanes) -> Loop:
        """The loop for arguments like these: from memory, from the disk cache, or made now."""
        key = (self.setup.about.fingerprint or self.algorithm, self.traits, bool(self.settings.replay))
        with _compiling, explaining(self.algorithm):
            loop = _compiled.get(key) or self._kernel(allocates=False)
            try:
                loop(world, plan, lanes, Limits(0, 0), 0)
            except NumbaError:
                loop = self._kernel(allocates=True)  # the rule may make arrays of its own, which is slower
                loop(world, plan, lanes, Limits(0, 0), 0)
            _compiled[key] = loop
        return loop

    def _kernel(self, allocates: bool) -> Loop:
        refuse_other_randomness(self.algorithm)
        return kernel(loop_for(self.around(compilable(self.algorithm.rule, allocates=allocates)), self.traits))

    def _exploration(self) -> Any:
        if self.algorithm.predicts:
            policy = self.setup.tables["policy"]
            return GivenPolicy(self.setup.tables.get("behaviour", policy), policy)
        scratch = np.empty(self.setup.world.n_actions + 16)[8:-8]  # a cache line from what other threads write to
        if self.settings.ucb is not None:
            return UpperConfidence(self.settings.ucb, scratch)
        return Softmax(scratch) if self.settings.exploration == "softmax" else EpsilonGreedy()

    def _sizes(self) -> Sizes:
        worlds, settings = self.setup.worlds, self.settings
        models = [world for world in worlds if isinstance(world, MDP)]
        pairs = self.setup.world.legal.size
        # Each pair may also show the stand-in outcome of an illegal action.
        outcomes = sum(len(model.probability) + pairs for model in models)
        most_steps = settings.steps or np.iinfo(np.int64).max
        return Sizes(
            runs=0,
            copies=settings.copies,
            first_q=self.setup.first_q,
            episode=min(most_steps, max(world.episode_cap for world in worlds)),
            outcomes=min(most_steps, outcomes or 2 * pairs * self.setup.world.n_states),
            deterministic=bool(models) and not any(map(has_chance, models)),
            buffer=settings.buffer,
        )
