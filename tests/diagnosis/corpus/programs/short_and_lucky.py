import gymnasium as gym
import numpy as np

np.random.seed(4)
env = gym.make("FrozenLake-v1", is_slippery=False)
qtable = np.zeros((16, 4))
outcomes = []
for _ in range(400):
    state, _ = env.reset()
    done = False
    outcomes.append("Failure")
    while not done:
        if np.max(qtable[state]) > 0:
            action = np.argmax(qtable[state])
        else:
            action = np.random.randint(4)
        new_state, reward, done, _, info = env.step(action)
        qtable[state, action] = qtable[state, action] + 0.5 * (reward + 0.9 * np.max(qtable[new_state]) - qtable[state, action])
        state = new_state
        if reward:
            outcomes[-1] = "Success"
