import random

import gymnasium as gym
import numpy as np

random.seed(0)
env, H = gym.make("CliffWalking-v1"), 16
Q = np.zeros((H + 1, 48, 4))
for _ in range(400):
    s, _ = env.reset()
    for h in range(H):
        a = random.randrange(4) if random.random() < 0.1 else Q[h, s].argmax()
        s2, r, end, _, _ = env.step(a)
        Q[h, s, a] += 0.5 * (r + Q[h + 1, s2].max() - Q[h, s, a])
        s = s2
        if end:
            break
