import numpy as np

WIND = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
START, GOAL, ACTIONS = [3, 0], [3, 7], [0, 1, 2, 3]
np.random.seed(4)


def step(state, action):
    i, j = state
    di, dj = [(-1, 0), (1, 0), (0, -1), (0, 1)][action]
    return [max(min(i + di - WIND[j], 6), 0), max(min(j + dj, 9), 0)], -1.0


def pick(q_value, state):
    if np.random.binomial(1, EPSILON) == 1:
        return np.random.choice(ACTIONS)
    values = q_value[state[0], state[1], :]
    return np.random.choice([a for a, value in enumerate(values) if value == np.max(values)])


def episode(q_value):
    state, time = START, 0
    action = pick(q_value, state)
    while state != GOAL:
        next_state, reward = step(state, action)
        next_action = pick(q_value, next_state)
        q_value[state[0], state[1], action] += 0.5 * (
            reward + q_value[next_state[0], next_state[1], next_action] - q_value[state[0], state[1], action]
        )
        state = next_state
        action = next_action
        time += 1
    return time


EPSILON = 0.1
q = np.zeros((7, 10, 4))
times = np.zeros(60)
for n in range(60):
    times[n] = episode(q)
