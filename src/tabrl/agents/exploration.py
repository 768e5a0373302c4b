"""Ways to choose an action. Any of them serves any update rule.

Each can `choose` (an action, and whether that was exploring), give an action's `chance`, and take the `expectation`
of a state's values under those chances.
"""

import math
from typing import NamedTuple

from tabrl.agents.agent import Agent
from tabrl.agents.values import LOWEST_LEGAL, best_value, count_at_least, greedy_probability, is_legal, pick_at_least
from tabrl.kernel import checked, methods, signed
from tabrl.kernel.random import below, draw, fraction
from tabrl.model.arrays import Floats


@methods
class EpsilonGreedy(NamedTuple):
    """With chance ε take any legal action, and otherwise a best one."""

    blank: None = None

    def choose(self, agent: Agent, state: int) -> tuple[int, bool]:
        bits, best = draw(agent.stream), best_value(agent, state)
        explores = fraction(bits) < agent.epsilon
        return pick_at_least(agent, state, LOWEST_LEGAL if explores else best, bits), explores

    def chance(self, agent: Agent, state: int, action: int) -> float:
        exploring = is_legal(agent, state, action) / max(1, count_at_least(agent, state, LOWEST_LEGAL))
        return agent.epsilon * exploring + (1 - agent.epsilon) * greedy_probability(agent, state, action)

    def expectation(self, agent: Agent, state: int) -> float:
        total = 0.0
        for action in range(len(agent.actions)):
            total += agent.q[state, action] if is_legal(agent, state, action) else 0.0
        mean = total / max(1, count_at_least(agent, state, LOWEST_LEGAL))
        return (1 - agent.epsilon) * best_value(agent, state) + agent.epsilon * mean


@methods
class Softmax(NamedTuple):
    """Take each action with a chance in proportion to exp(Q / temperature)."""

    blank: None = None

    def choose(self, agent: Agent, state: int) -> tuple[int, bool]:
        best = best_value(agent, state)
        left, chosen = fraction(draw(agent.stream)) * _total_weight(agent, state, best), 0
        for action in range(len(agent.actions)):
            weight = _weight(agent, state, action, best)
            chosen = action if weight > 0 and left >= 0 else chosen
            left -= weight
        return chosen, agent.q[state, chosen] < best

    def chance(self, agent: Agent, state: int, action: int) -> float:
        best = best_value(agent, state)
        return _weight(agent, state, action, best) / _total_weight(agent, state, best)

    def expectation(self, agent: Agent, state: int) -> float:
        best, total = best_value(agent, state), 0.0
        for action in range(len(agent.actions)):
            if is_legal(agent, state, action):
                total += _weight(agent, state, action, best) * agent.q[state, action]
        return total / _total_weight(agent, state, best)


@checked
def _weight(agent: Agent, state: int, action: int, best: float) -> float:
    return math.exp((agent.q[state, action] - best) / agent.temperature)


@checked
def _total_weight(agent: Agent, state: int, best: float) -> float:
    total = 0.0
    for action in range(len(agent.actions)):
        total += _weight(agent, state, action, best)
    return total


@methods
class UpperConfidence(NamedTuple):
    """Take untried actions first, then the one with the highest Q(s, a) + c √(ln N(s) / N(s, a))."""

    c: float

    def choose(self, agent: Agent, state: int) -> tuple[int, bool]:
        highest, ties, log_time = _highest_bound(agent, state, self.c)
        place, chosen = below(draw(agent.stream), ties), 0
        for action in range(len(agent.actions)):
            if _bound(agent, state, action, self.c, log_time) == highest:
                chosen = action if place >= 0 else chosen
                place -= 1
        return chosen, agent.q[state, chosen] < best_value(agent, state)

    def chance(self, agent: Agent, state: int, action: int) -> float:
        highest, ties, log_time = _highest_bound(agent, state, self.c)
        return 1.0 / ties if _bound(agent, state, action, self.c, log_time) == highest else 0.0

    def expectation(self, agent: Agent, state: int) -> float:
        highest, ties, log_time = _highest_bound(agent, state, self.c)
        total = 0.0
        for action in range(len(agent.actions)):
            if _bound(agent, state, action, self.c, log_time) == highest:
                total += agent.q[state, action]
        return total / max(1, ties)


@checked
def _bound(agent: Agent, state: int, action: int, c: float, log_time: float) -> float:
    tries = agent.visits[state, action]
    if tries == 0:
        return math.inf if is_legal(agent, state, action) else -math.inf
    return agent.q[state, action] + c * math.sqrt(log_time / tries)  # type: ignore[no-any-return]


@checked
def _highest_bound(agent: Agent, state: int, c: float) -> tuple[float, int, float]:
    """The highest bound, how many actions share it, and ln N(s)."""
    time = 1
    for action in range(len(agent.actions)):
        time += signed(agent.visits[state, action])
    highest, ties, log_time = -math.inf, 0, math.log(time)
    for action in range(len(agent.actions)):
        bound = _bound(agent, state, action, c, log_time)
        ties = 1 if bound > highest else ties + (bound == highest)
        highest = bound if bound > highest else highest
    return highest, ties, log_time


@methods
class GivenPolicy(NamedTuple):
    """In prediction: follow `behaviour`, to learn the values of `target`. Both are (states, actions) chances."""

    behaviour: Floats
    target: Floats

    def choose(self, agent: Agent, state: int) -> tuple[int, bool]:
        left, chosen = fraction(draw(agent.stream)), 0
        for action in range(len(agent.actions)):
            chosen = action if self.behaviour[state, action] > 0 and left >= 0 else chosen
            left -= self.behaviour[state, action]
        return chosen, self.target[state, chosen] == 0

    def chance(self, agent: Agent, state: int, action: int) -> float:
        return self.behaviour[state, action]  # type: ignore[no-any-return]

    def expectation(self, agent: Agent, state: int) -> float:
        return agent.q[state, 0]  # type: ignore[no-any-return]


@checked
def target_probability(agent: Agent, state: int, action: int) -> float:
    """π(action | state) for the policy whose values are wanted, in prediction."""
    return agent.exploration.target[state, action]  # type: ignore[no-any-return]
