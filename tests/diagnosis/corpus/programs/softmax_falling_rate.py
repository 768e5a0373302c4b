import math, random
import gymnasium as gym
random.seed(0)
env = gym.make("CliffWalking-v1")
Q = [[0.0] * 4 for _ in range(48)]
def choose(s):
    top = max(Q[s])
    return random.choices(range(4), [math.exp((v - top) / 0.5) for v in Q[s]])[0]
for ep in range(100):
    alpha = 0.6 / (1 + ep / 50)
    s, _ = env.reset()
    a = choose(s)
    done = False
    while not done:
        s2, r, done, _, _ = env.step(a)
        a2 = choose(s2)
        Q[s][a] += alpha * (r + 0.9 * Q[s2][a2] - Q[s][a])
        s = s2
        a = a2
