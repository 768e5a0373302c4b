"""The compiled rules on episodes that can be worked by hand."""

import numpy as np
import pytest
from small_worlds import corridor, play

import tabrl

ON, STAY = 0, 1
START = np.array([[1.0, 0.0], [2.0, 4.0]])


@pytest.mark.parametrize(
    ("agent", "future"),
    [("q-learning", 4.0), ("expected-sarsa", 0.8 * 4 + 0.2 * 3), ("dyna-q:planning=0", 4.0), ("q-lambda", 4.0)],
)
def test_one_step(agent, future):
    q = play(corridor([-1, 10]), agent, [ON], initial=START, alpha=0.5, gamma=0.9, epsilon=0.2)
    np.testing.assert_allclose(q, [[1 + 0.5 * (-1 + 0.9 * future - 1), 0], [2, 4]])


def test_the_last_step_has_no_future():
    q = play(corridor([-1, 10]), "q-learning", [ON, ON], initial=START, alpha=0.5, gamma=0.9)
    assert q[1, ON] == 2 + 0.5 * (10 - 2)


def test_sarsa_takes_the_action_in_its_target():
    world = corridor([-1, 10])
    result = tabrl.train(world, "sarsa", steps=2, runs=200, initial=START, alpha=1, epsilon=1, count_visits=True)
    moved_on = result.visits[:, 1].any(axis=1)
    second_action = result.visits[moved_on, 1].argmax(axis=1)
    assert set(second_action) == {ON, STAY}
    np.testing.assert_array_equal(result.q[moved_on, 0, ON], -1 + START[1, second_action])


def test_double_q_values_one_table_s_choice_by_the_other():
    # Each table learns the last step's 10 alone, so a step before it is worth 10 only if both have.
    tables = [play(corridor([0, 10]), "double-q", [ON] * 3, alpha=1, seed=seed) for seed in range(8)]
    assert {(q[0, ON], q[1, ON]) for q in tables} <= {(0, 5), (5, 5)}
    assert (0, 5) in {(q[0, ON], q[1, ON]) for q in tables}


@pytest.mark.parametrize(("every_visit", "expected"), [(False, 2.0), (True, 1.5)])
@pytest.mark.parametrize("agent", ["monte-carlo", "mc-prediction"])
def test_first_visit_and_every_visit(agent, every_visit, expected):
    """A, A, end, with rewards 1, 1."""
    world = tabrl.MDP.from_table([[[(0.5, 0, 1.0, False), (0.5, 0, 1.0, True)], []]], start=0, gamma=1.0)
    result = tabrl.train(world, agent, episodes=1, runs=40, every_visit=every_visit)
    assert set(result.values[result.lengths[:, 0] == 2, 0]) == {expected}


def test_monte_carlo_averages_returns_unless_given_alpha():
    world, actions = corridor([1, 2], gamma=0.5), [ON, ON, ON, STAY, ON]  # returns from the start: 2, then 1.5
    assert play(world, "monte-carlo", actions)[0, ON] == 1.75
    assert play(world, "monte-carlo", actions, alpha=0.5)[0, ON] == 1 + 0.5 * (1.5 - 1)


@pytest.mark.parametrize(("sampling", "expected"), [("ordinary", 2.0), ("weighted", 1.0)])
def test_off_policy_monte_carlo_leaves_a_pair_s_own_action_out_of_the_ratio(sampling, expected):
    table = [[[(1.0, 1, 0.0, False)]] * 2, [[(1.0, 1, 0.0, True)], [(1.0, 1, 1.0, True)]]]
    world = tabrl.MDP.from_table(table, start=0, gamma=1.0)
    result = tabrl.train(world, "off-policy-mc", episodes=1, runs=40, epsilon=1, sampling=sampling)
    assert set(result.values[result.returns[:, 0] == 1, 0]) == {expected}


def test_prioritized_sweeping_keeps_the_sign_of_its_update():
    assert play(corridor([-1]), "prioritized-sweeping", [ON], alpha=0.5, planning=1)[0, ON] == -0.5


def test_prioritized_sweeping_works_back_from_a_reward():
    q = play(corridor([0, 0, 8]), "prioritized-sweeping", [ON] * 3, alpha=1, gamma=0.5, planning=3)
    np.testing.assert_array_equal(q[:, ON], [2, 4, 8])


@pytest.mark.parametrize(("last_is_greedy", "earlier"), [(False, 1.0), (True, 1 + 0.5 * 0.9 * 4)])
def test_watkins_cuts_traces_at_an_exploring_action(last_is_greedy, earlier):
    initial = [[1, 0], [1, 0] if last_is_greedy else [0, 1]]
    q = play(corridor([0, 5]), "q-lambda", [ON, ON], initial=initial, alpha=0.5)
    assert q[0, ON] == pytest.approx(earlier)


@pytest.mark.parametrize("agent", ["sarsa-lambda", "sarsa-lambda:traces=true-online", "q-lambda", "td-lambda"])
def test_traces_do_not_reach_into_another_episode(agent):
    table = [[[(1.0, 0, 1.0, True)], []], [[(1.0, 1, 100.0, True)], []]]
    world = tabrl.MDP.from_table(table, start=[0.5, 0.5], gamma=1.0)
    result = tabrl.train(world, agent, episodes=2, runs=40, alpha=0.5, lam=1)
    both = result.returns.sum(axis=1) == 101
    assert both.any()
    assert (result.values[both] == [0.5, 50]).all()


@pytest.mark.parametrize(("agent", "changed"), [("sarsa", 1), ("n-step-sarsa:n=3", 3), ("sarsa-lambda", 5)])
def test_how_far_one_reward_reaches_back(agent, changed):
    q = play(corridor([0, 0, 0, 0, 1]), agent, [ON] * 5, alpha=0.5)
    assert np.flatnonzero(q[:, ON]).tolist() == list(range(5 - changed, 5))


def test_ties_break_evenly():
    world = tabrl.MDP.from_table([[[(1.0, 0, 0.0, True)]] * 4], start=0)
    result = tabrl.train(world, "random", episodes=30_000, runs=1, epsilon=0, initial=[[0, 0, -1, 0]])
    shares = np.bincount(result.first_actions[0].astype(int)) / 30_000
    np.testing.assert_allclose(shares, [1 / 3, 1 / 3, 0, 1 / 3], atol=0.01)
    assert shares[2] == 0
