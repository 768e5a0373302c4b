import random

import gymnasium as gym

random.seed(6)
env = gym.make("CliffWalking-v1", max_episode_steps=70)
rows = {}
for _ in range(80):
    s, stop = env.reset()[0], False
    while not stop:
        row = list(rows.get(s, (0.0,) * 4))
        a = random.randrange(4) if random.random() < 0.1 else row.index(max(row))
        s2, r, goal, late, _ = env.step(a)
        row[a] += 0.5 * (r + 0.95 * max(rows.get(s2, [0.0])) - row[a])
        rows[s] = tuple(row)
        s, stop = s2, goal or late
