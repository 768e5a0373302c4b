"""The steps of the episode so far."""

from typing import Any, NamedTuple

import numpy as np

from tabrl.agents.agent import Step
from tabrl.agents.memory.sizes import Sizes, record
from tabrl.kernel import methods, signed
from tabrl.kernel.shares import for_each_copy
from tabrl.model.arrays import Ints, Records

PAST_STEP = record(reward=np.float64, probability=np.float64, state=np.uint32, action=np.uint32)


@methods
@for_each_copy
class Episode(NamedTuple):
    """`append` each step. The first step of a new episode replaces the old one."""

    steps: Records
    counts: Ints  # the steps held, and where the next one goes
    first_at: Ints  # shaped like Q: when each pair was first visited. Entries left by old episodes are told apart

    @classmethod
    def allocate(cls, sizes: Sizes) -> Episode:
        return cls(
            sizes.zeros(sizes.copies, sizes.episode, dtype=PAST_STEP),
            sizes.zeros(sizes.copies, 2, dtype=np.uint32),
            sizes.zeros(sizes.copies, *sizes.first_q.shape, dtype=np.uint32),
        )

    def in_use(self) -> dict[str, Ints]:
        return {"steps": self.counts[..., 1]}

    def append(self, step: Step) -> None:
        time = signed(self.counts[1])
        self.counts[0], self.counts[1] = time + 1, 0 if step.ends_episode else time + 1
        now = self.steps[time]
        now.state, now.action, now.reward, now.probability = step.state, step.action, step.reward, step.probability
        by_action = self.first_at.shape[1] > 1  # in prediction, it is states that are visited
        column = step.action if by_action else 0
        earlier = signed(self.first_at[step.state, column])
        earlier = earlier if earlier < time else time
        then = self.steps[earlier]
        again = (then.state == step.state) & ((then.action == step.action) | (not by_action))
        self.first_at[step.state, column] = earlier if again else time

    def length(self) -> int:
        return signed(self.counts[0])

    def at(self, time: int) -> Any:
        """The step at a time from 0: its `state`, `action`, `reward` and `probability`."""
        return self.steps[: self.length()][time]

    def is_first_visit(self, time: int) -> bool:
        then = self.steps[time]
        return bool(self.first_at[then.state, then.action * (self.first_at.shape[1] > 1)] == time)

    def backward(self) -> range:
        """Its times, from the last to the first."""
        return range(self.length() - 1, -1, -1)

    def due(self, n: int, ended: bool) -> range:
        """The times whose n-step returns have just become known: one, or all that are left at the end."""
        return range(max(0, self.length() - n), self.length() if ended else self.length() - n + 1)

    def return_from(self, time: int, gamma: float, future: float) -> float:
        """The discounted rewards from a time on, followed by `future`."""
        for later in range(self.length() - 1, time - 1, -1):
            future = self.steps[later].reward + gamma * future
        return future
