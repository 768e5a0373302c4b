import numpy as np

rng = np.random.default_rng(5)


class Machine:
    """Run it or mend it. There is no end."""

    wear = 0

    def reset(self):
        return self.wear, {}

    def step(self, mend):
        income = -3.0 if mend else 2.0 - 0.7 * self.wear + rng.normal(0, 0.1)
        self.wear = 0 if mend else min(4, self.wear + (rng.random() < 0.3))
        return self.wear, income, False, False, {}


env, Q, seen = Machine(), np.zeros((5, 2)), np.zeros(5)
s, _ = env.reset()
for t in range(1, 8000):
    a = Q[s].argmax() if rng.random() > 0.1 else rng.integers(2)
    s2, r, *_ = env.step(a)
    seen[s] += 1
    Q[s, a] += (r + 0.9 * Q[s2].max() - Q[s, a]) / np.sqrt(seen[s])
    s = s2
