import random

import gymnasium as gym
import numpy as np

random.seed(0)
env, Q, epsilon = gym.make("CliffWalking-v1", max_episode_steps=100), np.zeros((48, 4)), 0.3
for episode in range(120):
    s, done = env.reset()[0], False
    epsilon = min(0.95, epsilon + 0.01)
    while not done:
        a = int(Q[s].argmax()) if random.random() < epsilon else random.randrange(4)
        s2, r, terminated, truncated, _ = env.step(a)
        Q[s, a] += 0.1 * (r + 0.9 * Q[s2].max() - Q[s, a])
        s, done = s2, terminated or truncated
