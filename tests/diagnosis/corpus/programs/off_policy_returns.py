import gymnasium as gym
import numpy as np

np.random.seed(0)
env, epsilon = gym.make("FrozenLake-v1", is_slippery=False), 0.1
Q, C = np.zeros((16, 4)), np.zeros((16, 4))
for _ in range(2000):
    s, steps, done = env.reset()[0], [], False
    while not done:
        a = np.random.randint(4)
        s2, r, done, _, _ = env.step(a)
        steps.append((s, a, r))
        s = s2
    G, W = 0.0, 1.0
    for s, a, r in steps[::-1]:
        G = 0.9 * G + r
        C[s, a] += W
        Q[s, a] += W / C[s, a] * (G - Q[s, a])
        if a != Q[s].argmax():
            break
        W *= 4
