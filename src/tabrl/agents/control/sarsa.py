"""Sarsa (Sutton & Barto, 6.4): learn the values of the policy that is followed, exploration included.

Q(s, a) += α [r + γ Q(s', a') - Q(s, a)]
"""

from tabrl.agents import Agent, Step, algorithm, move_toward


@algorithm("sarsa", on_policy=True)
def sarsa(agent: Agent, step: Step) -> None:
    future = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
    move_toward(agent, step.state, step.action, step.reward + agent.gamma * future)
