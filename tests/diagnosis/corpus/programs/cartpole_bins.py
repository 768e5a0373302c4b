import math

import gymnasium as gym
import numpy as np


class Balancer:
    def __init__(self, buckets=(3, 3, 6, 6)):
        self.buckets = buckets
        self.env = gym.make("CartPole-v1", max_episode_steps=60)
        self.low = np.array([-2.4, -1.0, -0.21, -1.0])
        self.Q_table = np.zeros(buckets + (2,))
        self.rng = np.random.default_rng(3)

    def discretize(self, obs):
        ratios = (obs - self.low) / (-2 * self.low)
        return tuple(int(min(n - 1, max(0, round((n - 1) * x)))) for n, x in zip(self.buckets, ratios))

    def rate(self, t):
        return max(0.1, min(1.0, 1.0 - math.log10((t + 1) / 25)))

    def run(self):
        self.env.reset(seed=3)
        for e in range(200):
            current = self.discretize(self.env.reset()[0])
            self.lr = self.explore = self.rate(e)
            fell = timeout = False
            while not (fell or timeout):
                push = self.rng.integers(2) if self.rng.random() < self.explore else np.argmax(self.Q_table[current])
                obs, reward, fell, timeout, _ = self.env.step(push)
                new = self.discretize(obs)
                ahead = 0 if fell else np.max(self.Q_table[new])
                self.Q_table[current + (push,)] += self.lr * (reward + 0.98 * ahead - self.Q_table[current][push])
                current = new


Balancer().run()
