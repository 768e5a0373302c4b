"""Monte Carlo with exploring starts (Sutton & Barto, 5.3): start from any state and action, then act greedily.

G = r + γ G, from the last step back to the first
Q(s, a) += α [G - Q(s, a)]
"""

from tabrl.agents import Agent, Episode, Step, algorithm
from tabrl.agents.control.monte_carlo import monte_carlo
from tabrl.agents.shared import EveryVisit

learn_from_returns = monte_carlo.rule


@algorithm("monte-carlo-es", exploring_starts=True, alpha="1/n", epsilon=0.0)
def monte_carlo_es(agent: Agent, step: Step, episode: Episode, every_visit: EveryVisit = False) -> None:
    learn_from_returns(agent, step, episode, every_visit)
