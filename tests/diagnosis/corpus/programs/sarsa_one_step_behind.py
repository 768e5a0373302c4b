import random
from collections import defaultdict

import gymnasium as gym

random.seed(2)
env = gym.make("Taxi-v4", max_episode_steps=40)
env.reset(seed=2)
Q = defaultdict(lambda: defaultdict(float))


def egreedy(s):
    if random.random() < 0.1:
        return random.randrange(6)
    return max(range(6), key=lambda a: (Q[s][a], random.random()))


for _ in range(200):
    s, _ = env.reset()
    previous = None
    while True:
        a = egreedy(s)
        if previous:
            ps, pa, pr = previous
            Q[ps][pa] += 0.3 * (pr + 0.9 * Q[s][a] - Q[ps][pa])
            if cut:
                break
        s2, r, end, cut, _ = env.step(a)
        if end:
            Q[s][a] += 0.3 * (r - Q[s][a])
            break
        previous, s = (s, a, r), s2
