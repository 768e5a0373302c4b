"""Double Q-learning (Sutton & Barto, 6.7): one table picks the best action and the other values it.

    Q1(s, a) += α [r + γ Q2(s', argmax Q1(s', ·)) - Q1(s, a)]

A coin decides which table is Q1 at each step. The agent acts on their mean, Q.
"""

from tabrl.agents import Agent, QTable, Step, algorithm, best_action, move_toward, random_below, with_table


@algorithm("double-q")
def double_q(agent: Agent, step: Step, Q1: QTable, Q2: QTable) -> None:
    picking, valuing = (Q1, Q2) if random_below(agent, 2) else (Q2, Q1)
    learner = with_table(agent, picking)
    future = 0.0 if step.terminated else valuing[step.next_state, best_action(learner, step.next_state)]
    move_toward(learner, step.state, step.action, step.reward + agent.gamma * future)
    agent.q[step.state, step.action] = (Q1[step.state, step.action] + Q2[step.state, step.action]) / 2
