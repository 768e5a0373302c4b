import gymnasium as gym
import numpy as np

np.random.seed(0)
env, J = gym.make("CliffWalking-v1"), np.zeros((48, 4))
for _ in range(100):
    s, done = env.reset()[0], False
    while not done:
        a = np.random.randint(4) if np.random.rand() < 0.1 else J[s].argmin()
        s2, r, done, _, _ = env.step(a)
        J[s, a] += 0.5 * (-r + 0.9 * J[s2].min() - J[s, a])
        s = s2
