"""Dyna-Q (Sutton & Barto, 8.2): Q-learning on each real step, then on steps imagined from a learned model.

Q(s, a) += α [r + γ max Q(s', ·) - Q(s, a)]
"""

from tabrl.agents import Agent, Model, Step, algorithm, best_value, move_toward
from tabrl.agents.shared import PlanningSteps


def learn(agent: Agent, state: int, action: int, reward: float, next_state: int, terminated: bool) -> None:
    future = 0.0 if terminated else best_value(agent, next_state)
    move_toward(agent, state, action, reward + agent.gamma * future)


@algorithm("dyna-q")
def dyna_q(agent: Agent, step: Step, model: Model, planning: PlanningSteps = 5) -> None:
    learn(agent, step.state, step.action, step.reward, step.next_state, step.terminated)
    model.observe(agent, step)
    for _ in range(planning):
        state = model.random_state(agent)
        action = model.random_action(agent, state)
        reward, next_state, terminated = model.imagine(agent, state, action)
        learn(agent, state, action, reward, next_state, terminated)
