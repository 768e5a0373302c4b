import gymnasium as gym
import numpy as np
env = gym.make("CliffWalking-v1", max_episode_steps=60)
rng = np.random.default_rng(1)
Q = np.zeros((2, 48, 4))
for ep in range(150):
    s, _ = env.reset()
    while True:
        a = rng.integers(4) if rng.random() < 0.1 else Q[:, s].sum(0).argmax()
        s2, r, term, trunc, _ = env.step(a)
        i = rng.integers(2)
        future = 0 if term else Q[1 - i, s2, Q[i, s2].argmax()]
        Q[i, s, a] += 0.3 * (r + 0.95 * future - Q[i, s, a])
        s = s2
        if term or trunc:
            break
