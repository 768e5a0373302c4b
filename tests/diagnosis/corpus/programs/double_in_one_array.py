import gymnasium as gym
import numpy as np

rng = np.random.default_rng(0)
env = gym.make("CliffWalking-v1", is_slippery=True, max_episode_steps=80)
Q = np.zeros((2, 48, 4))
env.reset(seed=0)
for _ in range(60):
    s, _ = env.reset()
    stop = False
    while not stop:
        a = Q[:, s].sum(0).argmax() if rng.random() >= 0.15 else rng.integers(4)
        s2, r, term, trunc, _ = env.step(a)
        i = rng.integers(2)
        Q[i, s, a] += 0.2 * (r + 0.9 * (not term) * Q[1 - i, s2, Q[i, s2].argmax()] - Q[i, s, a])
        s, stop = s2, term or trunc
