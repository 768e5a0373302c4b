from collections import defaultdict

import gymnasium as gym
import numpy as np
from tqdm import tqdm


class BlackjackAgent:
    def __init__(self, env, lr, epsilon, decay):
        self.env, self.lr, self.epsilon, self.decay = env, lr, epsilon, decay
        self.q_values = defaultdict(lambda: np.zeros(env.action_space.n))
        self.training_error = []

    def get_action(self, obs: tuple[int, int, bool]) -> int:
        if np.random.random() < self.epsilon:
            return self.env.action_space.sample()
        return int(np.argmax(self.q_values[obs]))

    def update(self, obs, action, reward: float, terminated: bool, next_obs):
        future_q_value = (not terminated) * np.max(self.q_values[next_obs])
        temporal_difference = reward + 0.95 * future_q_value - self.q_values[obs][action]
        self.q_values[obs][action] = self.q_values[obs][action] + self.lr * temporal_difference
        self.training_error.append(temporal_difference)


env = gym.wrappers.RecordEpisodeStatistics(gym.make("Blackjack-v1", sab=False), buffer_length=3000)
agent = BlackjackAgent(env, 0.01, 1.0, 1 / 1500)
np.random.seed(0), env.action_space.seed(0), env.reset(seed=0)
with tqdm(total=3000) as bar:
    for episode in range(3000):
        obs, info = env.reset()
        done = False
        while not done:
            action = agent.get_action(obs)
            next_obs, reward, terminated, truncated, info = env.step(action)
            agent.update(obs, action, reward, terminated, next_obs)
            done = terminated or truncated
            obs = next_obs
        agent.epsilon = max(0.1, agent.epsilon - agent.decay)
        bar.update(1)
        bar.set_description(f"{episode}")
