import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Fetch(gym.Env):
    observation_space = spaces.Dict({"agent": spaces.Discrete(6), "target": spaces.Discrete(6)})
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.agent, self.target = map(int, self.np_random.choice(6, 2, replace=False))
        return {"agent": self.agent, "target": self.target}, {}

    def step(self, action):
        self.agent = int(np.clip(self.agent + 2 * action - 1, 0, 5))
        hit = self.agent == self.target
        return {"agent": self.agent, "target": self.target}, float(hit), hit, False, {}


class Toll(gym.Wrapper):
    def step(self, action):
        obs, reward, terminated, truncated, info = self.env.step(action)
        return obs, reward - 0.05, terminated, truncated, info


gym.register("Fetch-v0", entry_point=Fetch, max_episode_steps=8)
env = Toll(gym.make("Fetch-v0"))
env.action_space.seed(0)
rng = np.random.default_rng(0)
action_values = np.full((6, 6, 2), 0.5)
env.reset(seed=0)
for n in range(500):
    obs, _ = env.reset()
    row = action_values[obs["agent"], obs["target"]]
    for _ in range(1000):
        a = env.action_space.sample() if rng.random() < 0.25 else row.argmax()
        obs, reward, terminated, truncated, _ = env.step(a)
        next_row = action_values[obs["agent"], obs["target"]]
        row[a] += 0.1 * (reward + 0.8 * next_row.max() * (not terminated) - row[a])
        row = next_row
        if terminated or truncated:
            break
