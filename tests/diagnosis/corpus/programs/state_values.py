import random


class Walk:
    def reset(self):
        self.s = 3
        return self.s

    def step(self, a):
        self.s += a
        return self.s, int(self.s == 6), self.s in (0, 6)


random.seed(0)
env, V = Walk(), [0.0] + [0.5] * 5 + [0.0]
for _ in range(200):
    s, done = env.reset(), False
    while not done:
        s2, r, done = env.step(random.choice([-1, 1]))
        V[s] += 0.1 * (r + V[s2] - V[s])
        s = s2
