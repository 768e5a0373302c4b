import json
import os

import gymnasium as gym
import numpy as np


def episode(env, Q, rng, learn):
    s, total = env.reset()[0], 0
    for _ in range(60):
        probs = np.full(4, (0.1 if learn else 0) / 4)
        ties = np.flatnonzero(Q[s] == Q[s].max())
        probs[ties] += (1 - probs.sum()) / len(ties)
        a = rng.choice(4, p=probs)
        s2, r, terminated, _, _ = env.step(a)
        if learn:
            delta = r - Q[s, a]
            if not terminated:
                delta += 0.999 * Q[s2].max()
            if delta != 0:
                Q[s, a] += 0.125 * delta
        s, total = s2, total + r
        if terminated:
            break
    return total


scores = {}
for seed in range(3):
    env, rng, Q = gym.make("FrozenLake-v1"), np.random.default_rng(seed), np.zeros((16, 4))
    env.reset(seed=seed)
    for k in range(600):
        episode(env, Q, rng, True)
        if k % 50 == 0:
            scores[f"{seed}-{k}"] = episode(env, Q, rng, False)
os.makedirs("out", exist_ok=True)
json.dump(scores, open("out/scores.json", "w"))
