import random
import gymnasium as gym
import numpy as np
env = gym.make("Taxi-v4")
random.seed(0)
env.reset(seed=0)
env.action_space.seed(0)
def greedy_policy(Qtable, state):
    return np.argmax(Qtable[state][:])
def epsilon_greedy_policy(Qtable, state, epsilon):
    return env.action_space.sample() if random.random() < epsilon else greedy_policy(Qtable, state)
def train(n, lo, hi, decay, env, max_steps, Qtable):
    for episode in range(n):
        epsilon = lo + (hi - lo) * np.exp(-decay * episode)
        state, info = env.reset()
        for step in range(max_steps):
            action = epsilon_greedy_policy(Qtable, state, epsilon)
            new_state, reward, terminated, truncated, info = env.step(action)
            Qtable[state][action] = Qtable[state][action] + 0.7 * (reward + 0.95 * np.max(Qtable[new_state]) - Qtable[state][action])
            if terminated or truncated:
                break
            state = new_state
    return Qtable
Q = train(120, 0.8, 0.8, 0.03, env, 99, np.zeros((500, 6)))
for seed in range(10):
    state, info = env.reset(seed=seed)
    for _ in range(99):
        state, reward, terminated, truncated, info = env.step(greedy_policy(Q, state))
        if terminated or truncated:
            break
