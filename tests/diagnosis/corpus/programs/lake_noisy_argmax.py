import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1")
np.random.seed(1)
env.reset(seed=1)
Q = np.zeros([env.observation_space.n, env.action_space.n])
lr = .8
y = .95
rList = []
for i in range(700):
    s = env.reset()[0]
    rAll = 0
    j = 0
    while j < 99:
        j += 1
        a = np.argmax(Q[s, :] + np.random.randn(1, env.action_space.n) * (1. / (i + 1)))
        s1, r, d, _, _ = env.step(a)
        Q[s, a] = Q[s, a] + lr * (r + y * np.max(Q[s1, :]) - Q[s, a])
        rAll += r
        s = s1
        if d == True:
            break
    rList.append(rAll)
print("Score over time: " + str(sum(rList) / 700))
