import gymnasium as gym
import numpy as np

np.random.seed(0)
env = gym.make("Taxi-v4")
env.action_space.seed(0)
state, _ = env.reset(seed=0)
for _ in range(300):
    env.step(env.action_space.sample())

Q, heat, last_seen = np.zeros((500, 6)), np.zeros((5, 5)), {}
for episode in range(80):
    state, _ = env.reset()
    for t in range(200):
        action = env.action_space.sample() if episode < 60 or np.random.rand() < 0.1 else Q[state].argmax()
        nxt, reward, terminated, truncated, _ = env.step(action)
        row, col, *_ = env.unwrapped.decode(state)
        heat[row, col] = 0.99 * heat[row, col] + 0.01 * reward
        last_seen[state, action] = t
        Q[state, action] += 0.1 * (np.clip(reward, -1, 1) + 0.9 * Q[nxt].max() * (not terminated) - Q[state, action])
        state = nxt
        if terminated or truncated:
            break
