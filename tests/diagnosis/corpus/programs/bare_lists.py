import random


class Line:
    def reset(self):
        self.s = 0
        return 0

    def step(self, a):
        self.s = max(0, self.s + (1 if a else -1))
        return self.s, -1, self.s == 12


random.seed(0)
env, Q = Line(), [[0.0, 0.0] for _ in range(13)]
for _ in range(300):
    s, done = env.reset(), False
    while not done:
        a = random.randrange(2) if random.random() < 0.1 else Q[s].index(max(Q[s]))
        s2, r, done = env.step(a)
        Q[s][a] += 0.1 * (r + 0.9 * max(Q[s2]) - Q[s][a])
        s = s2
