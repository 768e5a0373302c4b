"""n-step TD (Sutton & Barto, 7.1): learn a policy's values from n real rewards, then trust the table.

G = r1 + γ r2 + ... + γ^(n-1) rn + γ^n V(sn)
V(s) += α [G - V(s)]
"""

from tabrl.agents import Agent, Episode, Step, algorithm, move_value_toward, state_value
from tabrl.agents.shared import Lookahead


@algorithm("n-step-td", predicts=True)
def n_step_td(agent: Agent, step: Step, episode: Episode, n: Lookahead = 4) -> None:
    episode.append(step)
    for time in episode.due(n, step.ends_episode):
        future = 0.0 if step.terminated else state_value(agent, step.next_state)
        move_value_toward(agent, episode.at(time).state, episode.return_from(time, agent.gamma, future))
