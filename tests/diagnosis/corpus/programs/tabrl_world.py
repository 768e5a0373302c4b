import numpy as np

from tabrl.worlds import to_env

env, rng = to_env("gridworld"), np.random.default_rng(0)
Q = np.zeros((env.observation_space.n, env.action_space.n))
env.reset(seed=0)
for episode in range(100):
    s, done = env.reset()[0], False
    while not done:
        a = rng.integers(4) if rng.random() < 0.1 else Q[s].argmax()
        s2, r, terminated, truncated, _ = env.step(a)
        Q[s, a] += 0.1 * (r + 0.9 * Q[s2].max() - Q[s, a])
        s, done = s2, terminated or truncated
