import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1")
epsilon, total_episodes, max_steps, alpha, gamma = 0.5, 800, 100, 0.85, 0.95
Q = np.zeros((env.observation_space.n, env.action_space.n))
np.random.seed(3)
env.action_space.seed(3)
env.reset(seed=3)


def choose_action(state):
    if np.random.uniform(0, 1) < epsilon:
        return env.action_space.sample()
    return np.random.choice(np.argwhere(Q[state] == Q[state].max()).ravel())


def update(state, state2, reward, action, action2):
    predict = Q[state, action]
    target = reward + gamma * Q[state2, action2]
    Q[state, action] = Q[state, action] + alpha * (target - predict)


for episode in range(total_episodes):
    t = 0
    state1, _ = env.reset()
    action1 = choose_action(state1)
    while t < max_steps:
        state2, reward, done, trunc, info = env.step(action1)
        action2 = choose_action(state2)
        update(state1, state2, reward, action1, action2)
        state1 = state2
        action1 = action2
        t += 1
        if done:
            break
