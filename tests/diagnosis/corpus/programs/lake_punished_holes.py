import pickle
import random

import gymnasium

LAKE = gymnasium.make("FrozenLake-v1")
random.seed(11)
LAKE.reset(seed=11)
brain = [[0.0 for _ in range(4)] for _ in range(16)]
curiosity = 1.0

for game in range(900):
    pos = LAKE.reset()[0]
    while 1:
        options = brain[pos]
        go = random.randint(0, 3) if curiosity > random.random() else options.index(max(options))
        outcome = LAKE.step(go)
        landed, points, over = outcome[0], outcome[1], outcome[2]
        if over and points == 0:
            points = -1
        elif not over:
            points -= 0.01
        options[go] += 0.15 * (points + 0.97 * max(brain[landed]) - options[go])
        pos = landed
        if over or outcome[3]:
            break
    curiosity = max(0.02, curiosity - 0.002)

with open("brain.pkl", "wb") as f:
    pickle.dump(brain, f)
