"""A queue of state-action pairs, with the most urgent first: a binary heap that knows where each pair is."""

from typing import NamedTuple

import numpy as np

from tabrl.agents.memory.sizes import Sizes, record
from tabrl.kernel import methods, signed
from tabrl.model.arrays import Ints, Records

ENTRY = record(priority=np.float64, state=np.uint32, action=np.uint32)


@methods
class PriorityQueue(NamedTuple):
    heap: Records  # from place 1
    places: Ints  # shaped like Q; 0 for a pair that is not waiting
    counts: Ints

    @classmethod
    def allocate(cls, sizes: Sizes) -> PriorityQueue:
        return cls(
            sizes.zeros(sizes.first_q.size + 1, dtype=ENTRY),
            sizes.zeros(*sizes.first_q.shape, dtype=np.uint32),
            sizes.zeros(1, dtype=np.uint32),
        )

    def length(self) -> int:
        return signed(self.counts[0])

    def push(self, state: int, action: int, priority: float) -> None:
        """Add a pair. One that is already waiting keeps the higher priority."""
        place = signed(self.places[state, action])
        if place == 0:
            self.counts[0] += 1
            place = self.length()
        elif self.heap[place].priority >= priority:
            return
        while place > 1 and self.heap[place // 2].priority < priority:
            parent = self.heap[place // 2]
            self.seat(place, parent.state, parent.action, parent.priority)
            place //= 2
        self.seat(place, state, action, priority)

    def pop(self) -> tuple[int, int]:
        """Remove and return the most urgent pair."""
        last = self.heap[1 : self.length() + 1][self.length() - 1]
        state, action, place = signed(self.heap[1].state), signed(self.heap[1].action), 1
        self.counts[0] -= 1
        while 2 * place <= self.length():
            below = 2 * place
            below += (below < self.length()) & (self.heap[below + 1].priority > self.heap[below].priority)
            child = self.heap[below]
            if child.priority <= last.priority:
                break
            self.seat(place, child.state, child.action, child.priority)
            place = below
        self.seat(place, last.state, last.action, last.priority)
        self.places[state, action] = 0
        return state, action

    def seat(self, place: int, state: int, action: int, priority: float) -> None:
        entry = self.heap[place]
        entry.state, entry.action, entry.priority = state, action, priority
        self.places[state, action] = place
