import gymnasium as gym
import numpy as np

env, test_env = gym.make("Taxi-v4"), gym.make("Taxi-v4")
np.random.seed(0)
env.reset(seed=0)
qtable = np.zeros((500, 6))
epsilon, min_epsilon, alpha = 1.0, 0.05, 0.9


def evaluate():
    obs, _ = test_env.reset(seed=123)
    for _ in range(30):
        obs, _, done, _, _ = test_env.step(int(qtable[obs].argmax()))
        if done:
            return True


for episode in range(150):
    obs, _ = env.reset()
    for t in range(50):
        action = np.random.randint(6) if np.random.rand() < epsilon else int(qtable[obs].argmax())
        new_obs, reward, done, _, _ = env.step(action)
        if done:
            qtable[obs, action] += alpha * (reward - qtable[obs, action])
            break
        qtable[obs, action] += alpha * (reward + 0.9 * qtable[new_obs].max() - qtable[obs, action])
        obs = new_obs
    epsilon, alpha = max(min_epsilon, epsilon * 0.999), alpha * 0.99
    evaluate()
