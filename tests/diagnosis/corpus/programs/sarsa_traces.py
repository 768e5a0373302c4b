import gymnasium as gym
import numpy as np

np.random.seed(0)
env, Q = gym.make("CliffWalking-v1"), np.zeros((48, 4))
pick = lambda s: np.random.randint(4) if np.random.rand() < 0.1 else Q[s].argmax()
for _ in range(40):
    E = np.zeros_like(Q)
    s, done = env.reset()[0], False
    a = pick(s)
    while not done:
        s2, r, done, _, _ = env.step(a)
        a2 = pick(s2)
        delta = r + 0.9 * Q[s2, a2] - Q[s, a]
        E[s, a] += 1
        Q += 0.1 * delta * E
        E *= 0.9 * 0.8
        s, a = s2, a2
