import random

import gymnasium as gym

random.seed(3)
env, Q = gym.make("Taxi-v4"), [[0] * 6 for _ in range(500)]
for episode in range(60):
    state, _ = env.reset(seed=episode)
    memory = []
    for _ in range(100):
        action = random.randrange(6) if random.random() < 0.3 else max(range(6), key=Q[state].__getitem__)
        new, reward, done, _, _ = env.step(action)
        memory.append({"s": state, "a": action, "r": reward})
        state = new
        if done:
            break
    G = 0 if done else max(Q[state])
    while memory:
        item = memory.pop()
        G = item["r"] + 0.9 * G
        Q[item["s"]][item["a"]] += 0.1 * (G - Q[item["s"]][item["a"]])
