from collections import defaultdict, deque

import gymnasium as gym
import numpy as np


class Agent:
    def __init__(self, nA=6):
        self.nA, self.i_episode = nA, 1
        self.Q = defaultdict(lambda: np.zeros(self.nA))

    def probs(self, state):
        e = max(1.0 / self.i_episode, 0.02)
        p = np.full(self.nA, e / self.nA)
        p[np.argmax(self.Q[state])] += 1 - e
        return p

    def step(self, state, action, reward, next_state, terminated):
        expected = 0 if terminated else np.dot(self.probs(next_state), self.Q[next_state])
        self.Q[state][action] += 0.4 * (reward + 0.99 * expected - self.Q[state][action])


np.random.seed(2)
env, agent, scores = gym.make("Taxi-v4"), Agent(), deque(maxlen=100)
for agent.i_episode in range(1, 70):
    state, _ = env.reset(seed=agent.i_episode)
    while True:
        action = np.random.choice(6, p=agent.probs(state))
        next_state, reward, terminated, truncated, _ = env.step(action)
        agent.step(state, action, reward, next_state, terminated)
        state = next_state
        if terminated or truncated:
            break
