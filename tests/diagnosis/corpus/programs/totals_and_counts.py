import gymnasium as gym
import numpy as np

np.random.seed(1)
env = gym.make("FrozenLake-v1", desc=["SFF", "FFH", "FFG"], is_slippery=False)
sums, counts = np.zeros((9, 4)), np.zeros((9, 4))
for _ in range(400):
    Q = sums / np.maximum(counts, 1)
    s, trace, over = env.reset()[0], [], False
    while not over:
        a = np.random.randint(4) if np.random.rand() < 0.5 else np.random.choice(np.flatnonzero(Q[s] == Q[s].max()))
        s2, r, over, _, _ = env.step(a)
        trace.append((s, a, r))
        s = s2
    G = 0
    for t, (s, a, r) in reversed(list(enumerate(trace))):
        G = r + 0.8 * G
        if (s, a) not in [x[:2] for x in trace[:t]]:
            sums[s, a] += G
            counts[s, a] += 1
