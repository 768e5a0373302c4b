import gymnasium as gym
import numpy as np


def updated(q, s, a, r, s1, end):
    q = q.copy()
    q[s, a] += 0.2 * (r + (0 if end else 0.9 * q[s1].max()) - q[s, a])
    return q


def boltzmann(row, tau=5.0, eps=1e-8):
    weights = np.exp((row - row.max()) / (tau + eps))
    return generator.choice(len(row), p=weights / weights.sum())


generator = np.random.default_rng(12)
env = gym.make("FrozenLake-v1", desc=["SFF", "FFH", "FFG"])
q = np.ones((9, 4))
s, _ = env.reset(seed=12)
for t in range(6000):
    a = boltzmann(q[s])
    s1, r, end, cut, _ = env.step(a)
    q = updated(q, s, a, r, s1, end)
    s = env.reset()[0] if end or cut else s1
