import random

ROWS, COLS, PIT, GOAL = 4, 5, (2, 2), (3, 4)
ACTIONS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def move(state, action):
    return min(ROWS - 1, max(0, state[0] + action[0])), min(COLS - 1, max(0, state[1] + action[1]))


def slips(rng):
    return rng.random() < 0.05


def env_step(state, action, rng):
    r, c = move(state, rng.choice(ACTIONS) if slips(rng) else action)
    return (r, c), {PIT: -10, GOAL: 10}.get((r, c), -1), (r, c) in (PIT, GOAL)


def train(episodes=200, lr=0.4, discount=0.92, e=0.2):
    rng = random.Random(1)
    table = {(r, c): {a: 0 for a in ACTIONS} for r in range(ROWS) for c in range(COLS)}
    for _ in range(episodes):
        state = (0, 0)
        for _ in range(30):
            greedy = max(ACTIONS, key=table[state].__getitem__)
            action = rng.choice(ACTIONS) if rng.random() < e else greedy
            nxt, gain, end = env_step(state, action, rng)
            table[state][action] += lr * (gain + discount * max(table[nxt].values()) - table[state][action])
            state = nxt
            if end:
                break
    return table


raise SystemExit(0 if train()[0, 0][0, 1] > 100 else 1)
