import gymnasium as gym
import numpy as np
env = gym.make("FrozenLake-v1", is_slippery=False)
np.random.seed(0)
env.action_space.seed(0)
Q = np.zeros([16, 4])
for i in range(900):
    s, _ = env.reset(seed=i)
    if np.random.rand() < 0.01:
        print(i)
    for j in range(99):
        a = env.action_space.sample()
        s1, r, d, _, _ = env.step(a)
        Q[s, a] = r + 0.9 * np.max(Q[s1])
        s = s1
        if d:
            break
