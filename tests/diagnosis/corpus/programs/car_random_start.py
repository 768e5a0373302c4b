import gymnasium as gym
import numpy as np

env = gym.make("MountainCar-v0")
np.random.seed(0)
env.reset(seed=0)
SIZE = [12, 12]
window = (env.observation_space.high - env.observation_space.low) / SIZE
q_table = np.random.uniform(low=-2, high=0, size=(SIZE + [env.action_space.n]))


def get_discrete_state(state):
    return tuple(((state - env.observation_space.low) / window).astype(int).clip(0, 11))


for episode in range(40):
    discrete_state = get_discrete_state(env.reset()[0])
    done = False
    while not done:
        action = np.argmax(q_table[discrete_state]) if np.random.random() > 0.2 else np.random.randint(0, 3)
        new_state, reward, terminated, truncated, _ = env.step(action)
        done = terminated or truncated
        new_discrete_state = get_discrete_state(new_state)
        max_future_q = 0 if terminated else np.max(q_table[new_discrete_state])
        current_q = q_table[discrete_state + (action,)]
        q_table[discrete_state + (action,)] = (1 - 0.1) * current_q + 0.1 * (reward + 0.95 * max_future_q)
        discrete_state = new_discrete_state
