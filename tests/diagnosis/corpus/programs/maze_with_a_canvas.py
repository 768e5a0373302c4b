import random
import time
import tkinter as tk


class Env(tk.Tk):
    def __init__(self):
        super().__init__()
        self.title("Maze")
        self.canvas = tk.Canvas(self, width=500, height=500)
        self.canvas.pack()
        self.dot = self.canvas.create_oval(0, 0, 9, 9)

    def reset(self):
        self.update()
        self.xy = [0, 0]
        return self.xy[:]

    def step(self, action):
        self.xy[action // 2] = min(4, max(0, self.xy[action // 2] + (1 if action % 2 else -1)))
        self.canvas.move(self.dot, *self.xy)
        time.sleep(0.03)
        prize = {(2, 2): 100, (1, 2): -100, (2, 1): -100}.get(tuple(self.xy), 0)
        return self.xy[:], prize, prize != 0


class Learner:
    q = {}

    @classmethod
    def row(cls, state):
        if state not in cls.q:
            cls.q[state] = [0.0] * 4
        return cls.q[state]

    def learn(self, state, action, reward, next_state):
        self.row(state)[action] += 0.01 * (reward + 0.9 * max(self.row(next_state)) - self.row(state)[action])

    def act(self, state):
        row = self.row(state)
        return random.choice([a for a in range(4) if row[a] == max(row)] if random.random() >= 0.1 else range(4))


random.seed(1)
env, me = Env(), Learner()
for episode in range(150):
    state, done = env.reset(), False
    while not done:
        action = me.act(str(state))
        next_state, reward, done = env.step(action)
        me.learn(str(state), action, reward, str(next_state))
        state = next_state
env.mainloop()
