"""Monte Carlo prediction (Sutton & Barto, 5.1): learn a policy's values from the returns that really followed.

G = r + γ G, from the last step back to the first
V(s) += α [G - V(s)]
"""

from tabrl.agents import Agent, Episode, Step, algorithm, move_value_toward, state_value
from tabrl.agents.shared import EveryVisit


@algorithm("mc-prediction", predicts=True, alpha="1/n")
def mc_prediction(agent: Agent, step: Step, episode: Episode, every_visit: EveryVisit = False) -> None:
    episode.append(step)
    if step.ends_episode:
        G = 0.0 if step.terminated else state_value(agent, step.next_state)
        for time in episode.backward():
            then = episode.at(time)
            G = then.reward + agent.gamma * G
            if every_visit or episode.is_first_visit(time):
                move_value_toward(agent, then.state, G)
