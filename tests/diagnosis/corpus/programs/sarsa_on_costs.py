import gymnasium as gym
import numpy as np

np.random.seed(0)
env, J = gym.make("FrozenLake-v1", desc=["SF", "FG"], is_slippery=False), np.zeros((4, 4))
pick = lambda s: np.random.randint(4) if np.random.rand() < 0.25 else J[s].argmin()
for _ in range(300):
    s, done = env.reset()[0], False
    a = pick(s)
    while not done:
        s2, r, done, _, _ = env.step(a)
        cost, a2 = 1 - r, pick(s2)
        J[s, a] += 0.1 * (cost + 0.9 * J[s2, a2] - J[s, a])
        s, a = s2, a2
