"""Off-policy Monte Carlo prediction (Sutton & Barto, 5.5): learn one policy's values while following another.

    weighted:  C(s) += W;  V(s) += W / C(s) [G - V(s)]
    ordinary:  C(s) += 1;  V(s) += 1 / C(s) [W G - V(s)]

W is the product of π(a | s) / b(a | s) from the state's first visit on.
"""

from tabrl.agents import Agent, Episode, Step, Table, algorithm, state_value, target_probability
from tabrl.agents.shared import Sampling, average_in


@algorithm("off-policy-mc-prediction", predicts=True)
def off_policy_mc_prediction(
    agent: Agent, step: Step, episode: Episode, C: Table, sampling: Sampling = Sampling.WEIGHTED
) -> None:
    episode.append(step)
    if step.ends_episode:
        G, W = 0.0 if step.terminated else state_value(agent, step.next_state), 1.0
        for time in episode.backward():
            then = episode.at(time)
            G = then.reward + agent.gamma * G
            W *= target_probability(agent, then.state, then.action) / then.probability
            if episode.is_first_visit(time):
                average_in(agent, C, then.state, 0, G, W, sampling)
