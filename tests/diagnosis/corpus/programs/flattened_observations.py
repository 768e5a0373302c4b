import gymnasium as gym
import numpy as np


class Bins(gym.ObservationWrapper):
    def observation(self, obs):
        return int(np.ravel_multi_index(np.digitize(obs[2:], [-0.1, 0, 0.1]), (4, 4)))


np.random.seed(0)
env = Bins(gym.make("CartPole-v1", max_episode_steps=50))
Q = np.full((16, 2), 5.0)
env.reset(seed=0)
for episode in range(250):
    eps, lr = 1 / (1 + episode / 20), 0.5 / (1 + 0.01 * episode)
    s, done = env.reset()[0], False
    while not done:
        a = np.random.choice(2) if np.random.random() < eps else np.argmax(Q[s])
        s2, r, terminated, truncated, _ = env.step(a)
        done = terminated or truncated
        expected = (1 - eps) * Q[s2].max() + eps * Q[s2].mean()
        Q[s, a] += lr * (r + 0.9 * expected * (not terminated) - Q[s, a])
        s = s2
