import random

import gymnasium as gym
import numpy as np

random.seed(0)
env, Q, model = gym.make("CliffWalking-v1"), np.zeros((48, 4)), {}


def backup(s, a, r, s2):
    Q[s, a] += 0.1 * (r + 0.95 * Q[s2].max() - Q[s, a])


for _ in range(15):
    s, done = env.reset()[0], False
    while not done:
        a = random.randrange(4) if random.random() < 0.1 else int(Q[s].argmax())
        s2, r, done, _, _ = env.step(a)
        backup(s, a, r, s2)
        model[s, a] = r, s2
        for pair in random.choices(list(model), k=5):
            backup(*pair, *model[pair])
        s = s2
