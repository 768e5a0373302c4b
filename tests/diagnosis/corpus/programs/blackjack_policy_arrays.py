import gymnasium as gym
import numpy as np

rng = np.random.default_rng(0)
env = gym.make("Blackjack-v1", natural=True)
total, count = np.zeros((32, 11, 2, 2)), np.zeros((32, 11, 2, 2))
estimate = np.zeros_like(total)
for i in range(3000):
    obs, _ = env.reset(seed=int(rng.integers(10**9)))
    hand, done = [], False
    while not done:
        a = int(rng.random() < 0.5) if rng.random() < 0.1 else int(estimate[obs].argmax())
        nxt, reward, done, _, _ = env.step(a)
        hand.append((*obs, a))
        obs = nxt
    for cell in hand:
        total[cell] += reward
        count[cell] += 1
        estimate[cell] = total[cell] / count[cell]
