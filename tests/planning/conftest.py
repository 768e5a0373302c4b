"""Worlds to plan in, and answers worked out without tabrl's solvers."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import linprog

import tabrl
from tabrl.worlds import Grid, Tile


def random_world(seed, states=12, actions=3, branches=3, ending=0.1, rewards=None, illegal=0.15):
    rng = np.random.default_rng(seed)

    def outcomes():
        chances = rng.dirichlet(np.ones(rng.integers(1, branches + 1)))
        paid = rng.normal(size=len(chances)) if rewards is None else [rng.choice(rewards)] * len(chances)
        return [(p, rng.integers(states), r, rng.random() < ending) for p, r in zip(chances, paid, strict=True)]

    rows = [outcomes() if a == 0 or rng.random() > illegal else [] for _ in range(states) for a in range(actions)]
    chance, to, reward, ends = map(np.array, zip(*(outcome for row in rows for outcome in row), strict=True))
    first, start = np.cumsum([0, *map(len, rows)]), np.eye(1, states)[0]
    return tabrl.MDP(
        n_actions=actions, first=first, probability=chance, next_state=to, reward=reward, terminated=ends, start=start
    )


def dense(world):
    """P (states, actions, states), without the outcomes that end the episode, and R (states, actions)."""
    P, R = np.zeros((*world.legal.shape, world.n_states)), np.zeros(world.legal.shape)
    for state, action in np.argwhere(world.legal):
        for chance, to, reward, ends in world.outcomes(state, action):
            P[state, action, to] += chance * (not ends)
            R[state, action] += chance * reward
    return P, R


def linear_program(world, gamma, epsilon=0.0):
    """The least values that no action improves on."""
    P, R = dense(world)
    uniform = world.legal / np.maximum(world.legal.sum(axis=1, keepdims=True), 1)
    P = (1 - epsilon) * P + epsilon * np.einsum("sa,sat->st", uniform, P)[:, None]
    R = (1 - epsilon) * R + epsilon * (uniform * R).sum(axis=1, keepdims=True)
    A = (gamma * P - np.eye(world.n_states)[:, None])[world.legal]
    bounds = [(None, None) if acts else (0, 0) for acts in world.legal.any(axis=1)]
    accuracy = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    return linprog(np.ones(world.n_states), A, -R[world.legal], bounds=bounds, options=accuracy).x


def chain(world, chances):
    P, R = dense(world)
    return np.einsum("sa,sat->st", chances, P), (chances * R).sum(axis=1)


def lake(size, hole=-1.0, slip=2 / 3, seed=0, step=-1.0, goal=None):
    cells = np.where(np.random.default_rng(seed).random((size, size)) < 0.1, "H", ".")
    cells[0, 0], cells[-1, -1] = "S", "G"
    legend = {".": Tile(), "S": Tile(start=True), "G": Tile("goal", goal), "H": Tile("hole", hole)}
    return tabrl.world(Grid(rows=tuple(map("".join, cells)), legend=legend, slip=slip, step_reward=step))


def snake(size, step=-1.0, goal=None):
    """One winding corridor, of about size² / 2 cells."""
    rows = ["." * size if row % 2 == 0 else ("#" * (size - 1) + ".")[:: 2 - row % 4] for row in range(size)]
    rows[0], rows[-1] = "S" + rows[0][1:], (rows[-1][1:] + "G")[:: 1 - (size - 1) % 4]
    legend = {".": Tile(), "S": Tile(start=True), "G": Tile("goal", goal), "#": Tile("wall")}
    return tabrl.world(Grid(rows=tuple(rows), legend=legend, step_reward=step))


@pytest.fixture(scope="session")
def make():
    return SimpleNamespace(random_world=random_world, lake=lake, snake=snake)


@pytest.fixture(scope="session")
def oracle():
    return SimpleNamespace(dense=dense, linear_program=linear_program, chain=chain)
