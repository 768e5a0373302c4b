import random

import gymnasium as gym
import numpy as np
from IPython.display import clear_output

env = gym.make("Taxi-v4").env
q_table = np.zeros([env.observation_space.n, env.action_space.n])
alpha, gamma, epsilon = 0.1, 0.6, 0.1
random.seed(0), env.action_space.seed(0), env.reset(seed=0)

for i in range(1, 40):
    state = env.reset()[0]
    epochs, penalties, reward = 0, 0, 0
    done = False
    while not done:
        if random.uniform(0, 1) < epsilon:
            action = env.action_space.sample()
        else:
            action = np.argmax(q_table[state])
        next_state, reward, done, _, info = env.step(action)
        old_value = q_table[state, action]
        next_max = np.max(q_table[next_state])
        new_value = (1 - alpha) * old_value + alpha * (reward + gamma * next_max)
        q_table[state, action] = new_value
        if reward == -10:
            penalties += 1
        state = next_state
        epochs += 1
    if i % 10 == 0:
        clear_output(wait=True)
