import numpy as np


class Bias:
    """A leads right to the end, or left to B, whose actions pay noise."""

    def reset(self):
        self.s = 0
        return 0

    def step(self, a):
        if self.s == 0 and a % 2 == 0:
            self.s = 1
            return 1, 0.0, False
        return 2, (np.random.normal(-0.1, 1) if self.s else 0.0), True


np.random.seed(1)
env = Bias()
left = np.zeros((30, 200))
for run in range(30):
    QA, QB = np.zeros((3, 4)), np.zeros((3, 4))
    for ep in range(200):
        s, done = env.reset(), False
        while not done:
            both = QA[s] + QB[s]
            a = np.random.randint(4) if np.random.random() < 0.1 else np.random.choice(np.flatnonzero(both == both.max()))
            if s == 0:
                left[run, ep] = a % 2 == 0
            s_, r, done = env.step(a)
            if np.random.random() < 0.5:
                QA[s, a] += 0.1 * (r + 0.95 * QB[s_, QA[s_].argmax()] - QA[s, a])
            else:
                QB[s, a] += 0.1 * (r + 0.95 * QA[s_, QB[s_].argmax()] - QB[s, a])
            s = s_
