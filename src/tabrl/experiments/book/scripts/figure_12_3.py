"""Figure 12.3: the off-line λ-return algorithm on the 19-state random walk.

After each episode, every state moves toward a mixture of all its n-step returns.
"""

import tabrl
from tabrl.agents import Agent, Episode, Step, move_value_toward, state_value
from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.walks import study

# For each λ: the best α, the error there, and its tolerance
EXPECTED = {
    0: (0.8, 0.366, 0.0068),
    0.4: (0.7, 0.291, 0.014),
    0.8: (0.4, 0.262, 0.022),
    0.9: (0.25, 0.283, 0.023),
    0.95: (0.15, 0.320, 0.022),
    0.975: (0.1, 0.363, 0.023),
    0.99: (0.06, 0.416, 0.023),
    1: (0.02, 0.488, 0.022),
}


@tabrl.algorithm("offline-lambda-return", predicts=True)
def offline_lambda_return(agent: Agent, step: Step, episode: Episode, lam: float = 0.9) -> None:
    episode.append(step)
    if step.ends_episode:
        future = 0.0 if step.terminated else state_value(agent, step.next_state)
        for time in episode.backward():
            then = episode.at(time)
            then.reward += agent.gamma * future  # from here on, it holds the step's λ-return
            future = (1 - lam) * state_value(agent, then.state) + lam * then.reward
        for time in range(episode.length()):
            move_value_toward(agent, episode.at(time).state, episode.at(time).reward)


def draw(page: Page) -> None:
    study(page, offline_lambda_return, "lam", EXPECTED)
    page.note("All of an episode's targets use the values from before it. The updates are then made in order.")
