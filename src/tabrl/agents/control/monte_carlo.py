"""Monte Carlo control (Sutton & Barto, 5.4): after each episode, learn from the returns that really followed.

    G = r + γ G, from the last step back to the first
    Q(s, a) += α [G - Q(s, a)]

By default α is 1/n, which makes each value the average of its returns.
"""

from tabrl.agents import Agent, Episode, Step, algorithm, expected_value, move_toward
from tabrl.agents.shared import EveryVisit


@algorithm("monte-carlo", on_policy=True, alpha="1/n")
def monte_carlo(agent: Agent, step: Step, episode: Episode, every_visit: EveryVisit = False) -> None:
    episode.append(step)
    if step.ends_episode:
        G = 0.0 if step.terminated else expected_value(agent, step.next_state)
        for time in episode.backward():
            then = episode.at(time)
            G = then.reward + agent.gamma * G
            if every_visit or episode.is_first_visit(time):
                move_toward(agent, then.state, then.action, G)
