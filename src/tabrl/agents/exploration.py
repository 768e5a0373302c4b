"""Ways to choose an action. Any of them serves any update rule.

Each can `choose` (an action, and whether that was exploring), give an action's `chance`, and take the `expectation`
of a state's values under those chances.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tabrl.agents.agent import Agent
from tabrl.agents.values import LOWEST_LEGAL, best_value, greedy_probability, is_legal, pick_at_least
from tabrl.kernel import checked, inline, methods
from tabrl.kernel.random import draw, fraction
from tabrl.kernel.rows import count_at_least, highest
from tabrl.model.arrays import Floats, Ints


@methods
class EpsilonGreedy(NamedTuple):
    """With chance ε take any legal action, and otherwise a best one."""

    blank: None = None

    def choose(self, agent: Agent, state: int) -> tuple[int, bool]:
        bits, best = draw(agent.stream), best_value(agent, state)
        floor = LOWEST_LEGAL if fraction(bits) < agent.epsilon else best
        explored = floor <= LOWEST_LEGAL  # were the test above used twice, it would compile to an unpredictable branch
        return pick_at_least(agent.q[state], agent.actions, floor, bits), explored

    def chance(self, agent: Agent, state: int, action: int) -> float:
        exploring = is_legal(agent, state, action) / _legal_count(agent, state)
        return agent.epsilon * exploring + (1 - agent.epsilon) * greedy_probability(agent, state, action)

    def expectation(self, agent: Agent, state: int) -> float:
        total = 0.0
        for action in range(len(agent.actions)):
            total += agent.q[state, action] if is_legal(agent, state, action) else 0.0
        mean = total / _legal_count(agent, state)
        return (1 - agent.epsilon) * best_value(agent, state) + agent.epsilon * mean


@checked
def _legal_count(agent: Agent, state: int) -> int:
    return count_at_least(agent.q[state], agent.actions, LOWEST_LEGAL) or 1  # a diverged table may show none


@methods
class Softmax(NamedTuple):
    """Take each action with a chance in proportion to exp(Q / temperature)."""

    weights: Floats  # room to work in, with an entry for each action

    def weigh(self, agent: Agent, state: int) -> float:
        """Fill in a state's weights, and give their total."""
        best, total = best_value(agent, state), 0.0
        for action in range(len(agent.actions)):
            self.weights[action] = math.exp((agent.q[state, action] - best) / agent.temperature)
            total += self.weights[action]
        return total

    def choose(self, agent: Agent, state: int) -> tuple[int, bool]:
        total = self.weigh(agent, state)
        chosen = _landing(self.weights, agent.actions, fraction(draw(agent.stream)) * total)
        return chosen, agent.q[state, chosen] < best_value(agent, state)

    def chance(self, agent: Agent, state: int, action: int) -> float:
        total = self.weigh(agent, state)
        return self.weights[action] / total  # type: ignore[no-any-return]

    def expectation(self, agent: Agent, state: int) -> float:
        total, weighted = self.weigh(agent, state), 0.0
        for action in range(len(agent.actions)):
            if is_legal(agent, state, action):
                weighted += self.weights[action] * agent.q[state, action]
        return weighted / total


@inline
def _landing(weights: Floats, actions: Sequence[int], distance: float) -> int:
    """With the weights laid end to end, the action that lies at this distance."""
    chosen = 0
    for action in range(len(actions) - 1):
        distance -= weights[action]
        chosen += distance >= 0
    while weights[chosen] == 0 and chosen > 0:  # rounding has carried it past the end
        chosen -= 1
    return chosen


@methods
class UpperConfidence(NamedTuple):
    """Take untried actions first, then the one with the highest Q(s, a) + c √(ln N(s) / N(s, a))."""

    c: float
    bounds: Floats  # room to work in, with an entry for each action

    def top_bound(self, agent: Agent, state: int) -> float:
        """Fill in a state's bounds, and give the highest."""
        _fill_bounds(self.bounds, agent.q[state], agent.visits[state], agent.actions, self.c)
        return highest(self.bounds, agent.actions)

    def choose(self, agent: Agent, state: int) -> tuple[int, bool]:
        chosen = pick_at_least(self.bounds, agent.actions, self.top_bound(agent, state), draw(agent.stream))
        return chosen, agent.q[state, chosen] < best_value(agent, state)

    def chance(self, agent: Agent, state: int, action: int) -> float:
        top = self.top_bound(agent, state)
        return 1.0 / count_at_least(self.bounds, agent.actions, top) if self.bounds[action] == top else 0.0

    def expectation(self, agent: Agent, state: int) -> float:
        top, total = self.top_bound(agent, state), 0.0
        for action in range(len(agent.actions)):
            if self.bounds[action] == top:
                total += agent.q[state, action]
        return total / (count_at_least(self.bounds, agent.actions, top) or 1)


@inline
def _fill_bounds(bounds: Floats, values: Floats, tries: Ints, actions: Sequence[int], c: float) -> None:
    time = 1
    for action in range(len(actions)):
        time += tries[action]
    log_time = math.log(time)
    for action in range(len(actions)):
        bound = values[action] + c * math.sqrt(log_time / (tries[action] or 1))
        untried = (tries[action] == 0) & (values[action] >= LOWEST_LEGAL)
        bounds[action] = math.inf if untried else bound


@methods
class GivenPolicy(NamedTuple):
    """In prediction: follow `behaviour`, to learn the values of `target`. Both are (states, actions) chances."""

    behaviour: Floats
    target: Floats

    def choose(self, agent: Agent, state: int) -> tuple[int, bool]:
        chosen = _landing(self.behaviour[state], agent.actions, fraction(draw(agent.stream)))
        return chosen, self.target[state, chosen] == 0

    def chance(self, agent: Agent, state: int, action: int) -> float:
        return self.behaviour[state, action]  # type: ignore[no-any-return]

    def expectation(self, agent: Agent, state: int) -> float:
        return agent.q[state, 0]  # type: ignore[no-any-return]


@checked
def target_probability(agent: Agent, state: int, action: int) -> float:
    """π(action | state) for the policy whose values are wanted, in prediction."""
    return agent.exploration.target[state, action]  # type: ignore[no-any-return]
