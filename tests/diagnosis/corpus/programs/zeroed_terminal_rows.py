import gymnasium as gym
import numpy as np

rs = np.random.RandomState(0)
env = gym.make("FrozenLake-v1", is_slippery=False)
Q = rs.uniform(0.5, 1, (16, 4)).astype(np.float32)
for ep in range(300):
    s, _ = env.reset(seed=42)
    done = False
    while not done:
        u = rs.rand()
        a = rs.randint(4) if u < 0.15 else int(Q[s].argmax())
        s2, r, terminated, truncated, _ = env.step(a)
        done = terminated or truncated
        if terminated:
            Q[s2] = 0
        Q[s, a] += 0.25 * (r + 0.9 * Q[s2].max() - Q[s, a])
        s = s2
