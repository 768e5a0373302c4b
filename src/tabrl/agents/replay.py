"""Experience replay: after each real step, learn again from a few recent ones."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tabrl.agents.agent import NO_ACTION, Agent, Step
from tabrl.agents.memory.sizes import Sizes, record
from tabrl.agents.values import random_below
from tabrl.kernel import inline, signed
from tabrl.model.arrays import Records

TRANSITION = record(reward=np.float64, state=np.uint32, action=np.uint32, next_state=np.uint32, terminated=np.bool_)


class Buffer(NamedTuple):
    transitions: Records  # a ring of the latest steps

    @classmethod
    def allocate(cls, sizes: Sizes) -> Buffer:
        return cls(sizes.zeros(sizes.buffer, dtype=TRANSITION))


@lru_cache
def with_replay(rule: Callable[..., None]) -> Callable[..., None]:
    """The rule, taking a buffer and a number of replays before its own extras."""

    @inline
    def replaying(agent: Agent, step: Step, buffer: Buffer, replays: int, extras: tuple[Any, ...]) -> None:
        rule(agent, step, *extras)
        new = buffer.transitions[(agent.time - 1) % len(buffer.transitions)]
        new.state, new.action, new.reward = step.state, step.action, step.reward
        new.next_state, new.terminated = step.next_state, step.terminated
        for _ in range(replays):
            old = buffer.transitions[random_below(agent, min(agent.time, len(buffer.transitions)))]
            state, action, ended = signed(old.state), signed(old.action), old.terminated
            alpha = agent.step_sizes.for_visits(agent.alpha, agent.visits, state, action)
            again = Step(state, action, old.reward, signed(old.next_state), ended, False, ended, NO_ACTION, math.nan)
            rule(Agent(agent.q, alpha, *agent[2:]), again, *extras)

    return replaying
