import numpy as np
import pytest
from small_worlds import random_world

import tabrl
from tabrl.errors import InputError

WORLD = random_world()


def bandit(means):
    return tabrl.MDP.from_table([[[] if mean is None else [(1.0, 0, mean, True)] for mean in means]], start=0)


def shares(result, arms):
    return np.bincount(result.first_actions.astype(int).ravel(), minlength=arms) / result.first_actions.size


@pytest.mark.parametrize("arms", [4, 30])
def test_epsilon_is_spread_over_the_legal_actions(arms):
    world, initial = bandit([0, None, *[0] * (arms - 2)]), np.eye(1, arms, 2)
    expected = np.where(world.legal[0], 0.3 / (arms - 1), 0) + 0.7 * initial[0]
    result = tabrl.train(world, "random", epsilon=0.3, initial=initial)
    np.testing.assert_allclose(shares(result, arms), expected, atol=0.005)


def test_softmax_follows_its_formula_without_overflow():
    result = tabrl.train(bandit([0, None, 0, 0]), "random", temperature=2, initial=[[5000, 0, 5002, 5004]])
    weights = np.array([1, 0, np.e, np.e**2])
    np.testing.assert_allclose(shares(result, 4), weights / weights.sum(), atol=0.005)


def test_ucb_tries_everything_and_then_follows_its_formula():
    means = np.array([0.2, 0.0, 1.0, 0.7])
    arms = tabrl.train(bandit(means), ucb=1.5, alpha=1, episodes=60, runs=1).first_actions[0].astype(int)
    assert sorted(arms[:4]) == [0, 1, 2, 3]
    for time in range(4, 60):
        assert arms[time] == (means + 1.5 * np.sqrt(np.log(time + 1) / np.bincount(arms[:time]))).argmax()


@pytest.mark.parametrize("exploring", [{"temperature": 1}, {"ucb": 20}, {"replay": 2}, {"copies": 3}], ids=str)
def test_q_learning_finds_the_optimum_however_it_gathers_steps(exploring):
    options = {"epsilon": 0.5, **exploring} if exploring.keys() & {"replay", "copies"} else exploring
    result = tabrl.train(WORLD, episodes=5000, runs=16, alpha="1/n^0.7", **options)
    np.testing.assert_allclose(result.q.mean(axis=0), tabrl.solve(WORLD).q, atol=0.07)


def test_expected_sarsa_under_softmax_learns_its_own_policy_s_values():
    q = tabrl.train(WORLD, "expected-sarsa", temperature=1, alpha=0.02, episodes=5000, runs=16).q.mean(axis=0)
    policy = np.exp(q) / np.exp(q).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(q, tabrl.evaluate(WORLD, policy).q, atol=0.05)


@pytest.mark.parametrize("agent", ["monte-carlo", "sarsa-lambda"])
def test_each_copy_of_the_world_has_its_own_episode(agent):
    result = tabrl.train(WORLD, agent, copies=4, epsilon=0.3, alpha=0.01, episodes=8000, runs=16)
    np.testing.assert_allclose(result.q.mean(axis=0), tabrl.solve(WORLD, epsilon=0.3).q, atol=0.07)


def test_replay_learns_more_from_the_same_steps():
    plain, replaying = tabrl.compare("cliff", "q-learning", "q-learning:replay=10", steps=3000, runs=20)
    assert replaying.optimal.sum() > plain.optimal.sum() + 10


@pytest.mark.parametrize(
    ("alpha", "sizes"),
    [
        ("1/n", [1, 1 / 2, 1 / 3, 1 / 4]),
        ("1/n^0.5", np.arange(1, 5) ** -0.5),
        (tabrl.linear(0.8, 0.2, episodes=2), [0.8, 0.5, 0.2, 0.2]),
        (tabrl.linear(0.8, 0.4), [0.8, 0.7, 0.6, 0.5]),
        ("exponential:0.8:0.1:3steps", [0.8, 0.4, 0.2, 0.1]),
    ],
)
def test_step_sizes(alpha, sizes):
    result = tabrl.train(bandit([1.0, None]), alpha=alpha, episodes=4, runs=1, initial=3)
    assert result.q[0, 0, 0] == pytest.approx(1 + 2 * np.prod(1 - np.array(sizes)))


def test_epsilon_decays():
    result = tabrl.train(bandit([0, 0]), "random", epsilon="linear:1:0", initial=[[1, 0]], episodes=5, runs=20_000)
    np.testing.assert_allclose(result.first_actions.mean(axis=0), [0.5, 0.4, 0.3, 0.2, 0.1], atol=0.015)


@pytest.mark.parametrize(
    ("agent", "options", "reason"),
    [
        ("sarsa", {"replay": 1}, "old policy"),
        ("monte-carlo", {"replay": 1}, "in order"),
        ("q-learning", {"buffer": 10}, "Give replay too"),
        ("q-learning", {"epsilon": 0.1, "ucb": 1}, "at once"),
        ("q-learning", {"exploration": "softmax", "epsilon": 0.1}, "at once"),
        ("off-policy-mc", {"ucb": 1}, "every action to have a chance"),
        ("off-policy-mc", {"epsilon": 0}, "every action to have a chance"),
        ("off-policy-mc", {"alpha": 0.1}, "no step size"),
        ("td-0", {"epsilon": 0.1}, "follows the policy"),
        ("q-learning", {"policy": "random"}, "chooses its own actions"),
        ("q-lambda", {"traces": "true-online"}, "no true online form"),
        ("td-lambda", {"traces": "true-online", "alpha": "1/n"}, "one α"),
        ("off-policy-mc-prediction", {"behaviour": "optimal"}, "behaviour never does"),
    ],
)
def test_senseless_combinations_are_refused_with_the_reason(agent, options, reason):
    with pytest.raises(InputError, match=reason):
        tabrl.train(WORLD, agent, **options)
