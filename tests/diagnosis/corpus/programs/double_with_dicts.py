import random
from collections import defaultdict

import gymnasium as gym
import numpy as np

random.seed(0)
env = gym.make("Blackjack-v1")
env.reset(seed=0)
one, two = defaultdict(lambda: np.zeros(2)), defaultdict(lambda: np.zeros(2))
n = defaultdict(int)


def teach(pupil, judge, s, a, r, s2, end):
    n[id(pupil), s, a] += 1
    rest = 0 if end else judge[s2][np.argmax(pupil[s2])]
    pupil[s][a] += (r + rest - pupil[s][a]) / n[id(pupil), s, a] ** 0.8


for _ in range(4000):
    s, end = env.reset()[0], False
    while not end:
        a = random.randrange(2) if random.random() < 0.2 else int(np.argmax(one[s] + two[s]))
        s2, r, end, _, _ = env.step(a)
        teach(*random.sample([one, two], 2), s, a, r, s2, end)
        s = s2
