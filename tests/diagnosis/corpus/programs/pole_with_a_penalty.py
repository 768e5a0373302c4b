import random

import gymnasium as gym
import numpy as np

random.seed(5)
edges = [np.linspace(-b, b, 5) for b in (2.4, 2, 0.2, 2)]
env, memory = gym.make("CartPole-v1"), {}


def code(observation):
    return int("".join(str(np.digitize(x, e)) for x, e in zip(observation, edges)))


def best(state):
    return max((memory.get((state, a), 0.0), a) for a in (0, 1))


for i in range(150):
    state = code(env.reset(seed=i)[0])
    for t in range(200):
        action = best(state)[1] if random.random() < 1 - 0.2 else random.choice((0, 1))
        observation, reward, done, _, _ = env.step(action)
        following = code(observation)
        target = -200 if done else reward + 0.9 * best(following)[0]
        memory[state, action] = 0.5 * memory.get((state, action), 0.0) + 0.5 * target
        if done:
            break
        state = following
