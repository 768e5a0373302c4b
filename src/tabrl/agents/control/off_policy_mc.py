"""Off-policy Monte Carlo (Sutton & Barto, 5.7): learn the greedy policy while exploring, by importance sampling.

    weighted:  C(s, a) += W;  Q(s, a) += W / C(s, a) [G - Q(s, a)]
    ordinary:  C(s, a) += 1;  Q(s, a) += 1 / C(s, a) [W G - Q(s, a)]

W is the product of π(a | s) / b(a | s) over the later steps. A pair's own action is not in it.
"""

from tabrl.agents import Agent, Episode, Step, Table, algorithm, best_value, greedy_probability
from tabrl.agents.shared import Sampling, average_in


@algorithm("off-policy-mc")
def off_policy_mc(agent: Agent, step: Step, episode: Episode, C: Table, sampling: Sampling = Sampling.WEIGHTED) -> None:
    episode.append(step)
    if step.ends_episode:
        G, W = 0.0 if step.terminated else best_value(agent, step.next_state), 1.0
        for time in episode.backward():
            then = episode.at(time)
            G = then.reward + agent.gamma * G
            average_in(agent, C, then.state, then.action, G, W, sampling)
            W *= greedy_probability(agent, then.state, then.action) / then.probability
            if W == 0 and sampling == Sampling.WEIGHTED:
                break
