import numpy as np
np.random.seed(0)
WIND = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
START, GOAL = [3, 0], [3, 7]
def gust():
    return np.random.rand() < 0.05
def step(state, action):
    i, j = state
    di, dj = [(-1, 0), (1, 0), (0, -1), (0, 1)][action]
    return [max(min(i + di - WIND[j] + gust(), 6), 0), max(min(j + dj, 9), 0)], -1
def pick(q, s):
    return np.random.randint(4)
q = np.zeros((7, 10, 4))
for ep in range(10):
    s = START
    a = pick(q, s)
    while s != GOAL:
        n, r = step(s, a)
        b = pick(q, n)
        q[s[0], s[1], a] += 0.5 * (r + 0.9 * q[n[0], n[1]].max() - q[s[0], s[1], a])
        s, a = n, b
