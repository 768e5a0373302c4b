import random
from collections import Counter, namedtuple

Transition = namedtuple("Transition", "observation reward terminated truncated")


class Frogger:
    def reset(self, seed=None):
        layout = random.Random(99)
        self.logs = [layout.randrange(3) for _ in range(5)]
        self.lane, self.t = 0, 0
        return "lane 0"

    def step(self, hop, verbose=False):
        self.t += 1
        self.lane = self.lane + 1 if hop == self.logs[self.lane] and random.random() < 0.8 else max(0, self.lane - 1)
        return Transition(f"lane {self.lane}", 1.0 * (self.lane == 5), self.lane == 5, self.t == 25)


class Values:
    def __init__(self):
        self._data = Counter()

    def __getitem__(self, key):
        return self._data[key]

    def __setitem__(self, key, value):
        self._data[key] = value

    def best(self, s):
        top = max(self[s, a] for a in range(3))
        return random.choice([a for a in range(3) if self[s, a] == top])


random.seed(8)
game, v = Frogger(), Values()
for episode in range(400):
    s = game.reset(seed=0)
    while True:
        a = v.best(s) if random.random() > 0.2 else random.randrange(3)
        out = game.step(a, verbose=False)
        tail = 0 if out.terminated else v[out.observation, v.best(out.observation)]
        v[s, a] = v[s, a] + 0.3 * (out.reward + 0.9 * tail - v[s, a])
        s = out.observation
        if out.terminated or out.truncated:
            break
