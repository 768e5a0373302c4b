import argparse

import gymnasium as gym
import numpy as np

parser = argparse.ArgumentParser()
parser.add_argument("--alpha", type=float, default=0.5)
parser.add_argument("--episodes", type=int, default=40)
args = parser.parse_args()


def learn(method, seed):
    rng = np.random.RandomState(seed)
    env = gym.make("CliffWalking-v1")
    Q = np.zeros([48, 4])
    act = lambda s: rng.randint(4) if rng.rand() < 0.1 else rng.choice(np.where(Q[s] == Q[s].max())[0])
    sums = np.zeros(args.episodes)
    for k in range(args.episodes):
        s, _ = env.reset(seed=seed)
        a = act(s)
        while True:
            sp, r, end, _, _ = env.step(a)
            ap = act(sp)
            nxt = Q[sp].max() if method == "q" else Q[sp, ap]
            Q[s, a] += args.alpha * (r + nxt * (1 - end) - Q[s, a])
            sums[k] += r
            s, a = sp, ap
            if end:
                break
    return sums


results = {}
for method in ("q", "sarsa"):
    results[method] = np.mean([learn(method, seed) for seed in range(3)], axis=0)
np.save("results.npy", results["q"])
