"""Expected Sarsa (Sutton & Barto, 6.6): Sarsa, averaging over the next action instead of sampling it.

Q(s, a) += α [r + γ Σ π(a' | s') Q(s', a') - Q(s, a)]
"""

from tabrl.agents import Agent, Step, algorithm, expected_value, move_toward


@algorithm("expected-sarsa", on_policy=True)
def expected_sarsa(agent: Agent, step: Step) -> None:
    future = 0.0 if step.terminated else expected_value(agent, step.next_state)
    move_toward(agent, step.state, step.action, step.reward + agent.gamma * future)
