import gymnasium as gym
import matplotlib
import numpy as np

matplotlib.use("TkAgg")
env = gym.make("CliffWalking-v1")
gen = np.random.default_rng(14)
value = np.zeros((4, 12, 4))
for e in range(250):
    r, c = divmod(env.reset()[0], 12)
    for t in range(10_000):
        a = gen.choice(4) if gen.random() < 0.2 else value[r, c].argmax()
        obs, rew, done, _, _ = env.step(a)
        done = done or rew == -100
        r2, c2 = divmod(obs, 12)
        td_target = rew
        if not done:
            td_target += 0.9 * value[r2, c2].max()
        value[r, c, a] += 0.5 * (td_target - value[r, c, a])
        r, c = r2, c2
        if done:
            break
