import random

import gymnasium as gym

random.seed(3)
env, n = gym.make("CliffWalking-v1", max_episode_steps=200), 3
Q = {s: [0.0] * 4 for s in range(48)}


def policy(s):
    return random.randrange(4) if random.random() < 0.1 else Q[s].index(max(Q[s]))


for _ in range(60):
    S, R = [env.reset()[0]], [0]
    A, T, t = [policy(S[0])], 10**9, 0
    while t - n + 1 < T:
        if t < T:
            s, r, end, cut, _ = env.step(A[t])
            S.append(s), R.append(r), A.append(policy(s))
            T = t + 1 if end or cut else T
        tau = t - n + 1
        if tau >= 0:
            G = sum(0.9 ** (i - tau - 1) * R[i] for i in range(tau + 1, min(tau + n, T) + 1))
            G += 0.9**n * Q[S[tau + n]][A[tau + n]] if tau + n < T else 0
            Q[S[tau]][A[tau]] += 0.3 * (G - Q[S[tau]][A[tau]])
        t += 1
