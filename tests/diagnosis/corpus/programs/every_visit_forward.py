from collections import defaultdict

import gymnasium as gym
import numpy as np

np.random.seed(7)
env = gym.make("CliffWalking-v1", max_episode_steps=40)
Q, returns = np.zeros((48, 4)), defaultdict(list)
for _ in range(100):
    states, actions, rewards = [env.reset()[0]], [], []
    done = False
    while not done:
        actions.append(np.random.randint(4) if np.random.rand() < 0.3 else Q[states[-1]].argmax())
        s, r, a_end, b_end, _ = env.step(actions[-1])
        states.append(s)
        rewards.append(r)
        done = a_end or b_end
    discounts = 0.9 ** np.arange(len(rewards))
    for t, pair in enumerate(zip(states, actions)):
        returns[pair].append(np.dot(rewards[t:], discounts[: len(rewards) - t]))
    for pair in set(zip(states, actions)):
        Q[pair] = np.mean(returns[pair])
