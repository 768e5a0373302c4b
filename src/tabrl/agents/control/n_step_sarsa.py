"""n-step Sarsa (Sutton & Barto, 7.2): take n real rewards, then trust the table.

G = r1 + γ r2 + ... + γ^(n-1) rn + γ^n Q(sn, an)
Q(s, a) += α [G - Q(s, a)]
"""

from tabrl.agents import Agent, Episode, Step, algorithm, move_toward
from tabrl.agents.shared import Lookahead


@algorithm("n-step-sarsa", on_policy=True)
def n_step_sarsa(agent: Agent, step: Step, episode: Episode, n: Lookahead = 4) -> None:
    episode.append(step)
    for time in episode.due(n, step.ends_episode):
        future = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
        then = episode.at(time)
        move_toward(agent, then.state, then.action, episode.return_from(time, agent.gamma, future))
