"""Double Q-learning (Sutton & Barto, 6.7): one table picks the best action and the other values it.

    Q1(s, a) += α [r + γ Q2(s', argmax Q1(s', ·)) - Q1(s, a)]

A coin decides at each step whether the two swap parts. The agent acts on their mean.
"""

from tabrl.agents import Agent, Step, TwoQTables, algorithm, best_action, move_toward, random_below, with_table


@algorithm("double-q")
def double_q(agent: Agent, step: Step, Q: TwoQTables) -> None:
    coin = random_below(agent, 2)
    learner, judge = with_table(agent, Q[coin]), Q[1 - coin]
    future = 0.0 if step.terminated else judge[step.next_state, best_action(learner, step.next_state)]
    other = judge[step.state, step.action]
    move_toward(learner, step.state, step.action, step.reward + agent.gamma * future)
    agent.q[step.state, step.action] = (learner.q[step.state, step.action] + other) / 2
