"""A model learned from experience: the outcomes seen for each pair, and how often."""

from typing import NamedTuple

import numpy as np

from tabrl.agents.agent import Agent, Step
from tabrl.agents.memory.sizes import Sizes, record
from tabrl.agents.values import best_value, random_below
from tabrl.kernel import methods, signed
from tabrl.model.arrays import Ints, Records

NONE = 0  # outcomes are numbered from 1, so that zeroed memory is an empty model

OUTCOME = record(
    reward=np.float64,  # the mean of those seen
    count=np.int64,
    state=np.uint32,
    action=np.uint32,
    next_state=np.uint32,
    sibling=np.uint32,  # the same pair's next outcome
    next_arrival=np.uint32,  # the next outcome that leads to the same state
    terminated=np.bool_,
)
PAIR = record(count=np.int64, last_tried=np.int64, first_outcome=np.uint32)
STATE = record(tried=np.uint32, first_arrival=np.uint32)


@methods
class Model(NamedTuple):
    """In a deterministic world the latest outcome replaces the one before, so the model follows a change at once."""

    outcomes: Records
    pairs: Records  # (states, actions)
    states: Records
    visited: Ints  # the states in which some action was tried
    tried: Ints  # (states, actions): each state's tried actions, at the front of its row
    counts: Ints  # outcomes, and visited states
    deterministic: bool

    @classmethod
    def allocate(cls, sizes: Sizes) -> Model:
        states, actions = sizes.first_q.shape
        return cls(
            sizes.zeros(sizes.outcomes + 1, dtype=OUTCOME),
            sizes.zeros(states, actions, dtype=PAIR),
            sizes.zeros(states, dtype=STATE),
            sizes.zeros(states, dtype=np.uint32),
            sizes.zeros(states, actions, dtype=np.uint32),
            sizes.zeros(2, dtype=np.uint32),
            sizes.deterministic,
        )

    def in_use(self) -> dict[str, Ints]:
        return {"outcomes": self.counts[:, 0] + 1}

    def observe(self, agent: Agent, step: Step) -> None:
        pair, state = self.pairs[step.state, step.action], self.states[step.state]
        if pair.last_tried == 0:
            if state.tried == 0:
                self.visited[self.counts[1]] = step.state
                self.counts[1] += 1
            self.tried[step.state, state.tried] = step.action
            state.tried += 1
        seen, number = NONE, signed(pair.first_outcome)
        while number != NONE:
            outcome = self.outcomes[number]
            if outcome.next_state == step.next_state and outcome.terminated == step.terminated:
                seen = number
            if self.deterministic:
                outcome.count = pair.count = 0
            number = signed(outcome.sibling)
        outcome = self.outcomes[seen if seen != NONE else self.add_outcome(step)]
        outcome.count += 1
        outcome.reward += (step.reward - outcome.reward) / outcome.count
        pair.count += 1
        pair.last_tried = agent.time

    def add_outcome(self, step: Step) -> int:
        number = signed(self.counts[0]) + 1
        self.counts[0] = number
        new, pair, arrival = self.outcomes[number], self.pairs[step.state, step.action], self.states[step.next_state]
        new.state, new.action, new.next_state = step.state, step.action, step.next_state
        new.terminated = step.terminated
        new.sibling, pair.first_outcome = pair.first_outcome, number
        new.next_arrival, arrival.first_arrival = arrival.first_arrival, number
        return number

    def random_state(self, agent: Agent) -> int:
        """Any state that has been visited."""
        return signed(self.visited[random_below(agent, self.counts[1])])

    def random_action(self, agent: Agent, state: int) -> int:
        """Any action that has been tried in a state."""
        return signed(self.tried[state, random_below(agent, self.states[state].tried)])

    def imagine(self, agent: Agent, state: int, action: int) -> tuple[float, int, bool]:
        """Draw a reward, a next state and whether it terminates. An untried action stays put, for nothing."""
        pair = self.pairs[state, action]
        if pair.count == 0:
            return 0.0, signed(state), False
        left, outcome = random_below(agent, pair.count) if pair.count > 1 else 0, self.outcomes[pair.first_outcome]
        while left >= outcome.count:
            left -= outcome.count
            outcome = self.outcomes[outcome.sibling]
        return outcome.reward, signed(outcome.next_state), outcome.terminated

    def steps_since_tried(self, agent: Agent, state: int, action: int) -> int:
        return signed(agent.time - self.pairs[state, action].last_tried)

    def expected_target(self, agent: Agent, state: int, action: int) -> float:
        """The mean of r + γ max Q(s', ·) over the outcomes of a pair that has been tried."""
        pair, target = self.pairs[state, action], 0.0
        number = pair.first_outcome
        while number != NONE:
            outcome = self.outcomes[number]
            future = 0.0 if outcome.terminated else best_value(agent, outcome.next_state)
            target += outcome.count / pair.count * (outcome.reward + agent.gamma * future)
            number = outcome.sibling
        return target

    def first_arrival(self, state: int) -> int:
        """The first of the `outcomes` that lead to a state, or NONE. Each names the next in `next_arrival`."""
        return signed(self.states[state].first_arrival)
