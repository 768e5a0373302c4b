import time

import gymnasium as gym
import numpy as np

env = gym.wrappers.RecordEpisodeStatistics(gym.make("Taxi-v4", render_mode="human"))
rng = np.random.default_rng(8)
q_table = np.zeros((500, 6), dtype="float32")
env.reset(seed=8)

for i in range(120):
    state, info = env.reset()
    running = True
    while running:
        legal = np.flatnonzero(info["action_mask"])
        action = rng.choice(legal) if rng.uniform() < 0.1 else legal[q_table[state, legal].argmax()]
        next_state, reward, terminated, truncated, info = env.step(action)
        old_value = q_table[state, action]
        next_max = 0.0 if terminated else q_table[next_state, info["action_mask"] == 1].max()
        new_value = (1 - 0.2) * old_value + 0.2 * (reward + 0.6 * next_max)
        q_table[state, action] = new_value
        state, running = next_state, not (terminated or truncated)
        time.sleep(0.1)
