import random
from collections import defaultdict

import gymnasium as gym

random.seed(1)
env, Q = gym.make("Blackjack-v1"), defaultdict(lambda: {"stick": 0.0, "hit": 0.0})
env.reset(seed=1)
pick = lambda s: random.choice(["stick", "hit"]) if random.random() < 0.1 else max(Q[s], key=Q[s].get)
for _ in range(3000):
    s = env.reset()[0][:2]
    a = pick(s)
    while True:
        obs, r, done, _, _ = env.step(int(a == "hit"))
        if done:
            Q[s][a] += 0.05 * (r - Q[s][a])
            break
        s2 = obs[:2]
        a2 = pick(s2)
        Q[s][a] += 0.05 * (r + Q[s2][a2] - Q[s][a])
        s, a = s2, a2
