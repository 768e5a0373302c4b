"""Dyna-Q+ (Sutton & Barto, 8.3): Dyna-Q with a bonus for what has not been tried lately, so that it notices changes.

    Q(s, a) += α [r + κ √τ + γ max Q(s', ·) - Q(s, a)]

τ is the number of steps since the pair was tried. Only imagined steps get the bonus, and they include untried actions.
"""

import math
from typing import Annotated

from tabrl.agents import Agent, Model, Option, Step, algorithm, is_legal, random_below
from tabrl.agents.control.dyna_q import learn
from tabrl.agents.shared import PlanningSteps

Kappa = Annotated[float, Option("κ: the weight of the bonus", at_least=0)]


@algorithm("dyna-q-plus")
def dyna_q_plus(agent: Agent, step: Step, model: Model, planning: PlanningSteps = 5, kappa: Kappa = 1e-4) -> None:
    learn(agent, step.state, step.action, step.reward, step.next_state, step.terminated)
    model.observe(agent, step)
    for _ in range(planning):
        state = model.random_state(agent)
        action = random_below(agent, len(agent.actions))
        if not is_legal(agent, state, action):
            action = model.random_action(agent, state)
        reward, next_state, terminated = model.imagine(agent, state, action)
        bonus = kappa * math.sqrt(model.steps_since_tried(agent, state, action))
        learn(agent, state, action, reward + bonus, next_state, terminated)
