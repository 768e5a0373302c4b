import random
from collections import defaultdict

import gymnasium as gym

random.seed(4)
env = gym.make("FrozenLake-v1", is_slippery=False)
Q = defaultdict(float)


def rollout(eps):
    s, _ = env.reset()
    while True:
        top = max(Q[s, a] for a in range(4))
        a = random.randrange(4) if random.random() < eps else random.choice([a for a in range(4) if Q[s, a] == top])
        s2, r, term, trunc, _ = env.step(a)
        yield s, a, r
        if term or trunc:
            return
        s = s2


for k in range(900):
    trajectory = list(rollout(0.4))
    G, first_return = 0.0, {}
    for s, a, r in reversed(trajectory):
        G = r + 0.9 * G
        first_return[s, a] = G
    for pair, G in first_return.items():
        Q[pair] += 0.05 * (G - Q[pair])
