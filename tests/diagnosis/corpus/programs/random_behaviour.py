import gymnasium as gym
import numpy as np

EPSILON = 0.05  # of the policy whose values are learned
env = gym.make("FrozenLake-v1")
env.action_space.seed(1)
env.reset(seed=1)
q = np.zeros((16, 4))
for _ in range(2500):
    s = env.reset()[0]
    end = False
    while not end:
        a = env.action_space.sample()
        s2, r, end, *_ = env.step(action=a)
        pi = np.where(np.arange(4) == q[s2].argmax(), 1 - EPSILON, EPSILON / 3)
        q[s, a] += 0.1 * (r + 0.99 * pi @ q[s2] - q[s, a])
        s = s2
