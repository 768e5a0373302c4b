"""TD(0) (Sutton & Barto, 6.1): learn a policy's values from one reward and the next state's value.

V(s) += α [r + γ V(s') - V(s)]
"""

from tabrl.agents import Agent, Step, algorithm, move_value_toward, state_value


@algorithm("td-0", predicts=True)
def td_0(agent: Agent, step: Step) -> None:
    future = 0.0 if step.terminated else state_value(agent, step.next_state)
    move_value_toward(agent, step.state, step.reward + agent.gamma * future)
