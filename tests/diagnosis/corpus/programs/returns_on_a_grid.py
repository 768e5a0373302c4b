import numpy as np


class Grid:
    def __init__(self, size=5):
        self.size = size

    def reset(self):
        self.state = (0, 0)
        return self.state

    def step(self, action):
        x, y = self.state
        x, y = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)][action]
        self.state = (int(np.clip(x, 0, 4)), int(np.clip(y, 0, 4)))
        return self.state, 10 if self.state == (4, 4) else -1, self.state == (4, 4)


class Agent:
    def __init__(self):
        self.Q, self.returns, self.epsilon = np.zeros((5, 5, 4)), {}, 0.3

    def choose_action(self, state):
        if np.random.rand() < self.epsilon:
            return np.random.randint(4)
        return np.argmax(self.Q[state])

    def learn(self, episode):
        visited = set()
        for t, (state, action, _) in enumerate(episode):
            if (state, action) in visited:
                continue
            visited.add((state, action))
            G = sum(reward for _, _, reward in episode[t:])
            self.returns.setdefault((state, action), []).append(G)
            self.Q[state][action] = np.mean(self.returns[state, action])


np.random.seed(2)
env, agent = Grid(), Agent()
for _ in range(120):
    state, episode = env.reset(), []
    while len(episode) < 150:
        action = agent.choose_action(state)
        next_state, reward, done = env.step(action)
        episode.append((state, action, reward))
        state = next_state
        if done:
            break
    agent.learn(episode)
    agent.epsilon *= 0.995
