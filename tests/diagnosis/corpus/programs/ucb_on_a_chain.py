import math
import random


class Chain:
    P = {s: {0: [(1.0, 0, 1.0, False)], 1: [(0.9, s + 1, 20.0 * (s == 3), s == 3), (0.1, 0, 0.0, False)]} for s in range(4)}
    P[4] = {0: [(1.0, 4, 0.0, True)], 1: [(1.0, 4, 0.0, True)]}

    def reset(self):
        self.s, self.left = 0, 20
        return 0, {}

    def step(self, a):
        outcomes = self.P[self.s][a]
        _, self.s, r, end = random.choices(outcomes, [o[0] for o in outcomes])[0]
        self.left -= 1
        return self.s, r, end, self.left == 0, {}


random.seed(0)
env, Q, N, EPS = Chain(), [[0.0] * 2 for _ in range(5)], [[0] * 2 for _ in range(5)], 1e-9
for _ in range(300):
    s, go = env.reset()[0], True
    while go:
        a = max((0, 1), key=lambda b: Q[s][b] + 30 * math.sqrt(math.log(1 + sum(N[s])) / (N[s][b] + EPS)))
        s2, r, end, late, _ = env.step(a)
        N[s][a] += 1
        Q[s][a] += (r + (0 if end else 0.8 * max(Q[s2])) - Q[s][a]) / N[s][a]
        s, go = s2, not (end or late)
