import numpy as np


class Warehouse:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def reset(self, seed=None):
        if seed is not None:
            self.rng = np.random.default_rng(seed)
        self.shelf, self.moves = int(self.rng.integers(6)), 0
        return {"shelf": self.shelf}, {"moves": 0}

    def step(self, action):
        self.shelf, self.moves = min(7, max(0, self.shelf + {"back": -1, "on": 1}[action])), self.moves + 1
        timeout = self.moves >= 9 and self.shelf != 7
        return {"shelf": self.shelf}, -1.0, self.shelf == 7 or timeout, {"TimeLimit.truncated": timeout}


rng, env = np.random.default_rng(0), Warehouse(0)
Q = {name: np.zeros(8) for name in ("back", "on")}
for episode in range(200):
    s, done = env.reset()[0]["shelf"], False
    while not done:
        a = rng.choice(list(Q)) if rng.random() < 0.3 else max(Q, key=lambda name: Q[name][s])
        obs, r, done, info = env.step(a)
        real_end = done and not info["TimeLimit.truncated"]
        Q[a][s] += 0.2 * (r + (0 if real_end else 0.9 * max(col[obs["shelf"]] for col in Q.values())) - Q[a][s])
        s = obs["shelf"]
