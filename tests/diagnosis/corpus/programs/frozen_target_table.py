import gymnasium as gym
import numpy as np

rng = np.random.default_rng(0)
env, Q = gym.make("CliffWalking-v1", max_episode_steps=100), np.zeros((48, 4))
for _ in range(100):
    frozen, s, done = Q.copy(), env.reset()[0], False
    while not done:
        a = rng.integers(4) if rng.random() < 0.1 else Q[s].argmax()
        s2, r, end, cut, _ = env.step(a)
        Q[s, a] += 0.3 * (r + 0.9 * frozen[s2].max() - Q[s, a])
        s, done = s2, end or cut
