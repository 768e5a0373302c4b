"""The words that update rules are written in."""

from collections.abc import Sequence

import numpy as np

from tabrl.agents.agent import Agent
from tabrl.kernel import checked, pasted
from tabrl.kernel.random import Bits, below, draw, fraction
from tabrl.kernel.rows import count_at_least, highest, nth_at_least
from tabrl.model.arrays import Floats

LOWEST_LEGAL = float(np.finfo(np.float64).min)  # only an illegal action's value is lower


@checked
def best_value(agent: Agent, state: int) -> float:
    """max Q(state, ·)"""
    return highest(agent.q[state], agent.actions)


@checked
def best_action(agent: Agent, state: int) -> int:
    """argmax Q(state, ·), with ties broken at random."""
    bits, row, best = draw(agent.stream), agent.q[state], best_value(agent, state)
    if count_at_least(row, agent.actions, best) == 1:  # as is usual, and then the bits need not be worked out
        return nth_at_least(row, agent.actions, best, 0)
    return pick_at_least(row, agent.actions, best, bits)


@checked
def expected_value(agent: Agent, state: int) -> float:
    """Σ π(a | state) Q(state, a), where π is how the agent acts, exploration included."""
    return agent.exploration.expectation(agent, state)  # type: ignore[no-any-return]


@checked
def action_probability(agent: Agent, state: int, action: int) -> float:
    """π(action | state), where π is how the agent acts, exploration included."""
    return agent.exploration.chance(agent, state, action)  # type: ignore[no-any-return]


@checked
def greedy_probability(agent: Agent, state: int, action: int) -> float:
    """The chance that the greedy policy takes the action, with ties shared equally."""
    best = best_value(agent, state)
    return 1.0 / count_at_least(agent.q[state], agent.actions, best) if agent.q[state, action] >= best else 0.0


@checked
def move_toward(agent: Agent, state: int, action: int, target: float) -> None:
    """Q(state, action) += α [target - Q(state, action)]"""
    alpha = agent.step_sizes.for_update(agent.alpha, state, action)
    agent.q[state, action] += alpha * (target - agent.q[state, action])


@checked
def state_value(agent: Agent, state: int) -> float:
    """V(state), in prediction."""
    return agent.q[state, 0]  # type: ignore[no-any-return]


@checked
def move_value_toward(agent: Agent, state: int, target: float) -> None:
    """V(state) += α [target - V(state)], in prediction."""
    move_toward(agent, state, 0, target)


@checked
def is_legal(agent: Agent, state: int, action: int) -> bool:
    return bool(agent.q[state, action] >= LOWEST_LEGAL)


@checked
def random_fraction(agent: Agent) -> float:
    """A number in [0, 1) from the run's own stream, so that the run can be repeated."""
    return fraction(draw(agent.stream))


@checked
def random_below(agent: Agent, count: int) -> int:
    """A whole number in [0, count) from the run's own stream."""
    return below(draw(agent.stream), count)


@pasted
def with_table(agent: Agent, table: Floats) -> Agent:
    """The same agent, reading and writing another table in the place of Q."""
    if table.shape[0] != agent.q.shape[0] or table.shape[1] != agent.q.shape[1]:
        raise ValueError("with_table needs a table shaped like Q")
    return Agent(table, *agent[1:])


@checked
def pick_at_least(row: Floats, actions: Sequence[int], floor: float, bits: Bits) -> int:
    """Any one of the actions whose entry is `floor` or more."""
    return nth_at_least(row, actions, floor, below(bits, count_at_least(row, actions, floor)))
