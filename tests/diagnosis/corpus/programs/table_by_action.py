import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"], is_slippery=False)
np.random.seed(2)
W = np.random.rand(4, 9) * 0.1
W[:, [4, 8]] = 0
for trial in range(2):
    if trial:
        W[:] = 0.05
        W[:, [4, 8]] = 0
    for ep in range(150):
        x, _ = env.reset()
        u = None
        for _ in range(40):
            if u is None:
                u = np.random.randint(4) if np.random.random() < 0.3 else W[:, x].argmax()
            x2, g, end, _, _ = env.step(u)
            u2 = np.random.randint(4) if np.random.random() < 0.3 else W[:, x2].argmax()
            W[u, x] -= 0.25 * (W[u, x] - g - 0.9 * W[u2, x2])
            x, u = x2, u2
            if end:
                break
