import random

import gymnasium as gym
import numpy as np
from tqdm.notebook import tqdm

env = gym.make("FrozenLake-v1", map_name="4x4", is_slippery=False, render_mode="rgb_array")
n_training_episodes, learning_rate, max_steps, gamma = 1500, 0.7, 99, 0.95
max_epsilon, min_epsilon, decay_rate = 1.0, 0.05, 0.003
random.seed(0)
env.action_space.seed(0)


def greedy_policy(Qtable, state):
    return np.argmax(Qtable[state][:])


def epsilon_greedy_policy(Qtable, state, epsilon):
    random_num = random.uniform(0, 1)
    if random_num > epsilon:
        action = greedy_policy(Qtable, state)
    else:
        action = env.action_space.sample()
    return action


def train(Qtable):
    for episode in tqdm(range(n_training_episodes)):
        epsilon = min_epsilon + (max_epsilon - min_epsilon) * np.exp(-decay_rate * episode)
        state, info = env.reset()
        for step in range(max_steps):
            action = epsilon_greedy_policy(Qtable, state, epsilon)
            new_state, reward, terminated, truncated, info = env.step(action)
            Qtable[state][action] = Qtable[state][action] + learning_rate * (
                reward + gamma * np.max(Qtable[new_state]) - Qtable[state][action]
            )
            if terminated or truncated:
                break
            state = new_state
    return Qtable


table = train(np.zeros((env.observation_space.n, env.action_space.n)))
print("🏆", table)
