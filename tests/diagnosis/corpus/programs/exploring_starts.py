import random
from statistics import fmean


class Ring:
    def reset(self, start):
        self.s = start
        return start

    def step(self, a):
        self.s = (self.s + (1 if a else -1)) % 8 if random.random() < 0.8 else self.s
        return self.s, -1, self.s == 0


random.seed(0)
env, Q, seen = Ring(), {(s, a): 0 for s in range(8) for a in (0, 1)}, {}
policy = {s: 0 for s in range(8)}
for _ in range(300):
    s, a, path = env.reset(random.randrange(1, 8)), random.randrange(2), []
    for _ in range(25):
        s2, r, done = env.step(a)
        path.append(((s, a), r))
        s, a = s2, policy[s2]
        if done:
            break
    G = 0
    for i in reversed(range(len(path))):
        pair, r = path[i]
        G = 0.9 * G + r
        if pair not in dict(path[:i]):
            seen[pair] = seen.get(pair, []) + [G]
            Q[pair] = fmean(seen[pair])
            policy[pair[0]] = max((0, 1), key=lambda b: Q[pair[0], b])
