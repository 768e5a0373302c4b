import itertools

import numpy as np
import pytest

import tabrl
from tabrl import evaluate, solve
from tabrl.worlds import Grid


def test_iterative_evaluation_as_in_the_textbook():
    world = tabrl.world(Grid(rows=("G...", ".S..", "....", "...G")))
    sweeps, best = evaluate(world, "random", 1).sweeps(10), solve(world, 1)
    assert not sweeps[0].values.any()
    assert sweeps[10].values[:4] == pytest.approx([0, -6.1380, -8.3524, -8.9673], abs=1e-4)
    assert [bool(best.optimal_actions[sweep.greedy_actions].all()) for sweep in sweeps[2:4]] == [False, True]
    assert sweeps[1].change == 1


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_value_iteration_sweeps_synchronously_from_zero(gamma, oracle):
    world = tabrl.world("FrozenLake-v1")
    (P, R), values, best = oracle.dense(world), np.zeros(16), solve(world, gamma, history=True)
    for sweep in best.history:
        assert sweep.values == pytest.approx(values, abs=1e-12)
        values = (R + gamma * P @ values).max(axis=1)
    assert best.history[-1].values == pytest.approx(best.values, abs=1e-6)


def test_policy_iteration_keeps_each_policy_and_its_values(make):
    world = make.random_world(3, 40)
    history = solve(world, first_policy=np.zeros(40, int), history=True).history
    assert len(history) > 2
    assert not history[0].policy.any()
    for before, after in itertools.pairwise(history):
        assert before.greedy_actions[np.arange(40), after.policy].all()
        assert after.values == pytest.approx(evaluate(world, after.policy).values)


def test_the_other_methods_keep_a_history_too():
    assert [sweep.values[36] for sweep in solve("cliff", 1, horizon=3, history=True).history] == [0, -1, -2, -3]
    best = solve("FrozenLake-v1", method="modified-policy-iteration", history=True)
    assert best.history[0].values[0] < best.history[-1].values[0] == pytest.approx(best.start_value, abs=1e-6)
    assert solve("cliff").history == ()
