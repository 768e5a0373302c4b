"""Eligibility traces, kept as a list of those still alive, so that a step's cost does not grow with the table."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tabrl.agents.agent import Agent
from tabrl.agents.memory.sizes import Sizes, record
from tabrl.kernel import methods
from tabrl.kernel.shares import for_each_copy
from tabrl.model.arrays import Floats, Ints, Records

FADED = 1e-6  # a trace this small is dropped
PAIR = record(state=np.uint32, action=np.uint32)


class Trace(IntEnum):
    """What a visit does to a trace z."""

    ACCUMULATING = 0  # z + 1
    REPLACING = 1  # 1
    TRUE_ONLINE = 2  # z + 1 - α z, the dutch trace


@methods
@for_each_copy
class Traces(NamedTuple):
    z: Floats  # shaped like Q
    live: Records
    counts: Ints  # how many are alive
    old: Floats  # for true online updates: the current pair's value before the last update

    @classmethod
    def allocate(cls, sizes: Sizes) -> Traces:
        return cls(
            sizes.zeros(sizes.copies, *sizes.first_q.shape),
            sizes.zeros(sizes.copies, sizes.first_q.size, dtype=PAIR),
            sizes.zeros(sizes.copies, 1, dtype=np.uint32),
            sizes.zeros(sizes.copies, 1),
        )

    def mark(self, agent: Agent, state: int, action: int, kind: Trace) -> None:
        """Raise the trace of the pair just visited."""
        z = self.z[state, action]
        if z == 0:
            pair = self.live[self.counts[0]]
            pair.state, pair.action = state, action
            self.counts[0] += 1
        kept = 1.0 if kind == Trace.ACCUMULATING else 0.0 if kind == Trace.REPLACING else 1.0 - agent.alpha
        self.z[state, action] = kept * z + 1.0

    def spread(self, agent: Agent, error: float) -> None:
        """Q += α error z, for every pair."""
        for place in range(self.counts[0]):
            state, action = self.live[place].state, self.live[place].action
            alpha = agent.step_sizes.for_visits(agent.alpha, agent.visits, state, action)
            agent.q[state, action] += alpha * error * self.z[state, action]

    def fade(self, factor: float) -> None:
        """z *= factor, for every pair. A factor of 0 clears them."""
        alive = 0
        for place in range(self.counts[0]):
            state, action = self.live[place].state, self.live[place].action
            z = factor * self.z[state, action]
            self.z[state, action] = z if z > FADED else 0.0
            self.live[alive].state, self.live[alive].action = state, action
            alive += z > FADED
        self.counts[0] = alive

    def drift(self, value: float, next_value: float) -> float:
        """How far the last update moved the current pair's value. `next_value` is remembered for the next step."""
        moved = value - self.old[0] if self.counts[0] else 0.0
        self.old[0] = next_value
        return moved
