import numpy as np

NAMES = ["U", "D", "L", "R"]


class GridWorld:
    size = 5

    def reset(self):
        self.pos = np.array([0, 0])
        return self.pos.copy()

    def step(self, name):
        delta = {"U": [-1, 0], "D": [1, 0], "L": [0, -1], "R": [0, 1]}[name]
        self.pos = np.clip(self.pos + delta, 0, self.size - 1)
        done = (self.pos == self.size - 1).all()
        return self.pos.copy(), 0 if done else -1, done


def index(p):
    return p[0] * 5 + p[1]


def play(env, policy):
    s, out = index(env.reset()), []
    for _ in range(300):
        a = np.random.choice(4, p=policy[s])
        p, r, done = env.step(NAMES[a])
        out.append((s, a, r))
        s = index(p)
        if done:
            break
    return out


np.random.seed(6)
env, Q, N, policy = GridWorld(), np.zeros((25, 4)), np.zeros((25, 4)), np.full((25, 4), 0.25)
for _ in range(150):
    episode, G = play(env, policy), 0.0
    for t in range(len(episode) - 1, -1, -1):
        s, a, r = episode[t]
        G = 0.95 * G + r
        if not any(s == x and a == y for x, y, _ in episode[:t]):
            N[s, a] += 1
            Q[s, a] += (G - Q[s, a]) / N[s, a]
            for b in range(4):
                policy[s, b] = 0.7 + 0.075 if b == Q[s].argmax() else 0.075
