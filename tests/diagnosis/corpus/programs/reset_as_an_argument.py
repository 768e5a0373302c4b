import gymnasium as gym
import numpy as np
np.random.seed(0)
env = gym.make("CartPole-v1")
env.reset(seed=0)
bins = [np.linspace(-x, x, 5) for x in (2.4, 3, 0.21, 3)]
def discrete(obs):
    return tuple(np.digitize(o, b) for o, b in zip(obs, bins))
q_table = np.random.uniform(low=0, high=1, size=[6] * 4 + [2])
for episode in range(200):
    d = discrete(env.reset()[0])
    done = False
    while not done:
        action = np.argmax(q_table[d]) if np.random.random() > 0.2 else np.random.randint(2)
        obs, reward, terminated, truncated, _ = env.step(action)
        done = terminated or truncated
        nd = discrete(obs)
        max_future_q = 0 if terminated else np.max(q_table[nd])
        current_q = q_table[d + (action,)]
        q_table[d + (action,)] = (1 - 0.1) * current_q + 0.1 * (reward + 0.95 * max_future_q)
        d = nd
