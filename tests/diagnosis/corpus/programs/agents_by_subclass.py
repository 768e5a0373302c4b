from __future__ import annotations

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass

import gymnasium as gym
import numpy as np

logging.basicConfig(filename="train.log", level=logging.INFO)


@dataclass
class Config:
    alpha: float = 0.3
    gamma: float = 0.97
    eps_start: float = 1.0
    eps_end: float = 0.05
    eps_decay: float = 0.999


class Base(ABC):
    def __init__(self, cfg: Config):
        self.cfg, self.__table, self.rng, self.eps = cfg, np.zeros(48 * 4), np.random.default_rng(1), cfg.eps_start

    def values(self, s: int) -> np.ndarray:
        return self.__table[4 * s : 4 * s + 4]

    def act(self, s: int) -> int:
        explore = self.rng.random() < self.eps
        return int(self.rng.integers(4)) if explore else int(self.values(s).argmax())

    @abstractmethod
    def future(self, s: int, a: int) -> float: ...

    def update(self, s, a, r, s2, a2, done) -> None:
        self.__table[4 * s + a] += self.cfg.alpha * (r + self.cfg.gamma * (1 - done) * self.future(s2, a2) - self.__table[4 * s + a])
        self.eps = max(self.cfg.eps_end, self.eps * self.cfg.eps_decay)


class Sarsa(Base):
    def future(self, s, a):
        return self.values(s)[a]


class Expected(Base):
    def future(self, s, a):
        return self.eps * self.values(s).mean() + (1 - self.eps) * self.values(s).max()


agents = [Sarsa(Config()), Expected(Config())]
env = gym.make("CliffWalking-v1", max_episode_steps=100)
for episode in range(60):
    for agent in agents:
        s, _ = env.reset()
        a, over = agent.act(s), False
        while not over:
            s2, r, terminated, truncated, _ = env.step(a)
            a2 = agent.act(s2)
            agent.update(s, a, r, s2, a2, terminated)
            s, a, over = s2, a2, terminated or truncated
