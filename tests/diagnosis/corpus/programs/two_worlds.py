import gymnasium as gym
import numpy as np


class QAgent:
    def __init__(self, env, seed, **settings):
        self.env, self.s, self.rng = env, settings, np.random.default_rng(seed)
        self.tables = {"values": np.zeros((env.observation_space.n, env.action_space.n)), "tried": {}}
        env.reset(seed=seed)

    def reset(self):
        self.state, _ = self.env.reset()

    def step(self):
        values, s = self.tables["values"], self.state
        a = self.rng.integers(len(values[s])) if self.rng.random() < self.s["epsilon"] else values[s].argmax()
        self.state, r, terminated, truncated, _ = self.env.step(a)
        future = 0 if terminated else self.s["gamma"] * values[self.state].max()
        self.tables["values"][s][a] += self.s["alpha"] * (r + future - values[s][a])
        self.tables["tried"][s, a] = True
        return self.state, r, terminated or truncated


for name, episodes in [("CliffWalking-v1", 50), ("Taxi-v4", 30)]:
    agent = QAgent(gym.make(name), 0, alpha=0.45, gamma=0.85, epsilon=0.12)
    for _ in range(episodes):
        agent.reset()
        while not agent.step()[2]:
            pass
