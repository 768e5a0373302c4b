from collections import defaultdict

import gymnasium as gym
import numpy as np

np.random.seed(1)
env, Q = gym.make("MountainCar-v0"), defaultdict(lambda: [0, 0, 0])
coarse = lambda o: (round(float(o[0]), 1), round(float(o[1]), 2))
for episode in range(30):
    s = coarse(env.reset(seed=episode)[0])
    a = np.random.randint(3)
    while True:
        o, reward, terminated, truncated, _ = env.step(a)
        s2 = coarse(o)
        boosted = reward + 50 * abs(float(o[1]))
        a2 = np.random.randint(3) if np.random.rand() < 0.2 else int(np.argmax(Q[s2]))
        Q[s][a] += 0.2 * (boosted + (0 if terminated else 0.99 * Q[s2][a2]) - Q[s][a])
        s, a = s2, a2
        if terminated or truncated:
            break
