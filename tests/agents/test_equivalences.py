"""Algorithms against each other, and against the book's boxes written out with whole arrays."""

import numpy as np
import pytest
from small_worlds import random_world

import tabrl

WORLD = random_world(time_limit=6)
ALPHA, GAMMA, LAMBDA = 0.3, WORLD.gamma, 0.7


@pytest.mark.parametrize(
    ("general", "plain"),
    [
        ("n-step-sarsa:n=1", "sarsa"),
        ("tree-backup:n=1", "q-learning"),
        ("sarsa-lambda:lam=0", "sarsa"),
        ("sarsa-lambda:lam=0,traces=accumulating", "sarsa"),
        ("sarsa-lambda:lam=0,traces=true-online", "sarsa"),
        ("q-lambda:lam=0", "q-learning"),
        ("dyna-q:planning=0", "q-learning"),
        ("dyna-q-plus:planning=0", "q-learning"),
        ("expected-sarsa:epsilon=0", "q-learning:epsilon=0"),
        ("n-step-td:n=1", "td-0"),
        ("td-lambda:lam=0", "td-0"),
        ("off-policy-mc-prediction", "mc-prediction"),
    ],
)
def test_special_cases(general, plain):
    one, other = tabrl.compare(WORLD, general, plain, episodes=200, runs=4)
    np.testing.assert_allclose(one.q, other.q, rtol=1e-12)
    np.testing.assert_array_equal(one.returns, other.returns)


def episodes_and_table(agent, **options):
    stepper, episodes = tabrl.Stepper(WORLD, agent, episodes=40, alpha=ALPHA, epsilon=0.5, **options), {}
    while not stepper.finished:
        move = stepper.step()
        episodes.setdefault(move.episode, []).append(move.step)
    return episodes.values(), stepper.q, np.where(WORLD.legal, 0.0, -np.inf)


@pytest.mark.parametrize("kind", ["accumulating", "replacing", "true-online"])
def test_sarsa_lambda(kind):
    episodes, learned, _ = episodes_and_table("sarsa-lambda", lam=LAMBDA, traces=kind)
    w = np.zeros(learned.shape)
    for episode in episodes:
        z, old = np.zeros(w.shape), 0.0
        for step in episode:
            x = np.zeros(w.shape)
            x[step.state, step.action] = 1
            now, later = (w * x).sum(), 0 if step.terminated else w[step.next_state, step.next_action]
            error = step.reward + GAMMA * later - now
            z *= GAMMA * LAMBDA
            if kind == "true-online":
                z += (1 - ALPHA * (z * x).sum()) * x
                w += ALPHA * (error + now - old) * z - ALPHA * (now - old) * x
                old = later
            else:
                z = z + x if kind == "accumulating" else np.maximum(z, x)
                w += ALPHA * error * z
    np.testing.assert_allclose(learned[WORLD.legal], w[WORLD.legal], atol=1e-9)


@pytest.mark.parametrize("agent", ["n-step-sarsa", "tree-backup"])
def test_n_step_methods(agent, n=3):
    episodes, learned, q = episodes_and_table(agent, n=n)

    def target(steps):
        step, *rest = steps
        if step.terminated:
            return step.reward
        row = q[step.next_state]
        if agent == "n-step-sarsa":
            return step.reward + GAMMA * (target(rest) if rest else row[step.next_action])
        leaves = np.where(np.isfinite(row), row, 0)
        if rest:
            leaves[rest[0].action] = target(rest)
        return step.reward + GAMMA * leaves[row == row.max()].mean()

    for episode in episodes:
        for time, step in enumerate(episode):
            q[step.state, step.action] += ALPHA * (target(episode[time : time + n]) - q[step.state, step.action])
    np.testing.assert_allclose(learned, q, atol=1e-9)
