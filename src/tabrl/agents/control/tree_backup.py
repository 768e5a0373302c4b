"""n-step tree backup (Sutton & Barto, 7.5): learn the greedy policy over n steps, with no importance sampling.

    G = r + γ [Σ π(a | s') Q(s', a) over the actions not taken + π(a' | s') G], from the last step back
    Q(s, a) += α [G - Q(s, a)]

As π is greedy, the sum is (1 - π(a' | s')) max Q(s', ·).
"""

from tabrl.agents import Agent, Episode, Step, algorithm, best_value, greedy_probability, move_toward
from tabrl.agents.shared import Lookahead


@algorithm("tree-backup")
def tree_backup(agent: Agent, step: Step, episode: Episode, n: Lookahead = 4) -> None:
    episode.append(step)
    for time in episode.due(n, step.ends_episode):
        future = 0.0 if step.terminated else best_value(agent, step.next_state)
        for later in range(episode.length() - 1, time, -1):
            then = episode.at(later)
            taken = greedy_probability(agent, then.state, then.action)
            future = (1 - taken) * best_value(agent, then.state) + taken * (then.reward + agent.gamma * future)
        then = episode.at(time)
        move_toward(agent, then.state, then.action, then.reward + agent.gamma * future)
