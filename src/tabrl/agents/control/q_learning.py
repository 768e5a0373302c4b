"""Q-learning (Sutton & Barto, 6.5): learn the greedy policy's values while exploring.

Q(s, a) += α [r + γ max Q(s', ·) - Q(s, a)]
"""

from tabrl.agents import Agent, Step, algorithm, best_value, move_toward


@algorithm("q-learning")
def q_learning(agent: Agent, step: Step) -> None:
    future = 0.0 if step.terminated else best_value(agent, step.next_state)
    move_toward(agent, step.state, step.action, step.reward + agent.gamma * future)
