import itertools
import random

import gymnasium as gym


def run(alpha, gamma):
    env = gym.wrappers.TransformReward(gym.make("CliffWalking-v1", max_episode_steps=50), lambda r: r / 10)
    Q = []
    for s in range(48):
        Q.append([None] * 4)
        for a in range(4):
            Q[s][a] = 0.0 if s == 47 else random.uniform(-0.1, 0)
    for _ in range(40):
        s, _ = env.reset()
        for t in itertools.count():
            explore = random.random() < 0.1
            a = random.randrange(4) if explore else sorted(range(4), key=lambda b: -Q[s][b])[0]
            s2, r, terminated, truncated, _ = env.step(a)
            Q[s][a] *= 1 - alpha
            Q[s][a] += alpha * (r + gamma * max(Q[s2]))
            if terminated or truncated:
                break
            s = s2
    return max(Q[36])


random.seed(0)
scores = {}
for alpha, gamma in itertools.product((0.2, 1.0), (0.9, 1.0)):
    scores[alpha, gamma] = run(alpha, gamma)
