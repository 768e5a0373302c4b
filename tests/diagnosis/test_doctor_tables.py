"""Grading a table, and the causes that show in it."""

from itertools import permutations

import gymnasium
import numpy as np
import pytest
from small_worlds import random_world

import tabrl
from tabrl.worlds import catalogue

UP, RIGHT, DOWN, LEFT = range(4)  # on the cliff
WORLDS = [entry.name for entry in catalogue() if entry.name != "car-rental"] + ["FrozenLake-v1", "Taxi-v4"]


def codes(diagnosis, severity=None):
    return [finding.code for finding in diagnosis.findings if severity in (None, finding.severity)]


def exact(world, gamma=None, **options):
    return np.array(tabrl.solve(world, gamma, **options).q)


@pytest.mark.parametrize("world", WORLDS)
def test_the_exact_table_has_no_fault_and_no_mistake(world):
    diagnosis = tabrl.doctor(exact(world), world)
    assert (codes(diagnosis, "fault"), diagnosis.mistakes, diagnosis.regret) == ([], (), 0)
    assert diagnosis.value_error < 1e-5 or diagnosis.world.look_alikes


def test_a_tied_action_is_never_a_mistake():
    best = tabrl.solve("gridworld")
    assert (best.optimal_actions.sum(axis=1) > 1).any()
    for seed in range(10):
        nudged = best.q + 1e-4 * np.random.default_rng(seed).random(best.q.shape)
        assert tabrl.doctor(nudged, "gridworld").mistakes == ()


def test_states_that_were_never_visited_are_no_fault():
    q = exact("cliff")
    diagnosis = tabrl.doctor({state: q[state] for state in [36, *range(24, 36)]}, "cliff")
    assert (diagnosis.findings, diagnosis.mistakes, diagnosis.score) == ((), (), -13)


def test_blank_rows_and_actions_ruled_out_are_no_fault():
    q = exact("cliff")
    q[:12], q[37:], q[25:35, DOWN] = np.nan, np.nan, -np.inf
    assert tabrl.doctor(q, "cliff").findings == ()


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_the_safe_route_is_no_fault(gamma):
    diagnosis = tabrl.doctor(exact("cliff", gamma, epsilon=0.1), "cliff", gamma=gamma)
    assert (codes(diagnosis), diagnosis.score) == (["safe-route"], -15)


def test_exploring_excuses_neither_a_loop_nor_a_detour_that_is_no_safer():
    half_learned = tabrl.train("Taxi-v4", episodes=2000, runs=1).q[0]
    assert (
        codes(tabrl.doctor(half_learned, "Taxi-v4"))
        == codes(tabrl.doctor(half_learned, "Taxi-v4"), "fault")
        == ["loops"]
    )
    q = exact("FrozenLake-v1")
    q[9] = q[9, ::-1]
    assert codes(tabrl.doctor(q, "FrozenLake-v1")) == ["falls-short"]


def test_a_far_goal_does_not_hide_an_empty_table():
    world = tabrl.world("maze", size=41, gamma=0.8)
    assert "no-reward" in codes(tabrl.doctor(np.zeros(world.legal.shape), world), "fault")


@pytest.mark.parametrize("seed", range(8))
def test_each_states_share_of_the_regret_matches_linear_algebra(seed):
    world, q = random_world(seed), np.random.default_rng(seed).normal(size=(5, 2))
    policy, best = np.where(world.legal, q, -np.inf).argmax(axis=1), tabrl.solve(world, tolerance=1e-12)
    P = np.zeros((5, 5))
    for state in range(5):
        for chance, onward, _, ended in world.outcomes(state, policy[state]):
            P[state, onward] += chance * (not ended)
    costs = np.linalg.solve(np.eye(5) - 0.8 * P.T, world.start) * (best.values - best.q[range(5), policy])

    diagnosis = tabrl.doctor(q, world)
    assert diagnosis.regret == pytest.approx(costs.sum(), abs=1e-8)
    assert [each.state for each in diagnosis.mistakes] == [s for s in np.argsort(-costs) if costs[s] > 1e-9]
    assert [each.share * diagnosis.regret for each in diagnosis.mistakes] == pytest.approx(
        [costs[each.state] for each in diagnosis.mistakes], abs=1e-6
    )


def test_the_score_is_what_gymnasium_pays():
    q = np.round(exact("Blackjack-v1"), 1) + np.array([0.01, 0])
    env, table, total, episodes = gymnasium.make("Blackjack-v1"), q.reshape(32, 11, 2, 2), 0, 5000
    observation, _ = env.reset(seed=0)
    for _ in range(episodes):
        ended = False
        while not ended:
            observation, reward, ended, _, _ = env.step(table[observation].argmax())
        total, (observation, _) = total + reward, env.reset()
    assert tabrl.doctor(table, "Blackjack-v1").score == pytest.approx(total / episodes, abs=0.04)


def test_a_loop_is_shown_and_its_cause_comes_first():
    q = exact("cliff")
    q[29, LEFT] = q[29].max() + 0.1
    q[0, UP] = q[0].max() + 0.1
    diagnosis = tabrl.doctor(q, "cliff")
    assert codes(diagnosis) == ["loops"]
    assert "right in (2,4), left in (2,5), and again" in diagnosis.findings[0].evidence[0]
    assert diagnosis.regret == pytest.approx(10 - 7.458134, abs=1e-6)
    assert [(each.name, each.chosen, each.share) for each in diagnosis.mistakes] == [
        ("(2,5)", ("left",), 1),
        ("(0,0)", ("up",), 0),
    ]


@pytest.mark.parametrize("world", ["cliff", "FrozenLake-v1"])
def test_every_other_order_of_a_learned_table_is_named(world):
    model, q = tabrl.world(world), tabrl.train(world, runs=1, episodes=10_000).q[0]
    right = tabrl.doctor(q, world)
    for order in list(permutations(range(4)))[1:]:
        diagnosis, names = tabrl.doctor(q[:, order], world), [model.action_name(action) for action in order]
        if diagnosis.regret > right.regret + 0.15:
            assert codes(diagnosis) == ["action-order"]
            assert diagnosis.findings[0].fix.endswith(f"--actions {','.join(names)}.")
        assert tabrl.doctor(q[:, order], world, actions=names).regret == right.regret


@pytest.mark.parametrize(("world", "order"), [("Taxi-v4", [1, 0, 3, 2, 4, 5]), ("Blackjack-v1", [1, 0])])
def test_another_order_is_named_off_the_grid(world, order):
    assert codes(tabrl.doctor(exact(world)[:, order], world)) == ["action-order"]


@pytest.mark.parametrize("world", ["cliff", "gridworld", "FrozenLake-v1", "four-by-three", "corner-grid", "bandit"])
def test_a_table_that_is_merely_poor_is_not_said_to_be_in_another_order(world):
    learned = [table for episodes in (3, 30, 200) for table in tabrl.train(world, runs=10, episodes=episodes).q]
    noise = np.random.default_rng(0).normal(size=(20, *learned[0].shape))
    assert not any("action-order" in codes(tabrl.doctor(q, world)) for q in learned)
    assert not any("action-order" in codes(tabrl.doctor(q, world)) for q in noise)


def test_an_empty_table_saw_no_reward():
    assert codes(tabrl.doctor(np.zeros((16, 4)), "FrozenLake-v1"), "fault") == ["no-reward"]


def test_a_route_that_was_never_learned_is_named():
    q = exact("dyna-maze")
    q[q < 0.8] = 0
    assert "barely-explored" in codes(tabrl.doctor(q, "dyna-maze"), "fault")


def test_values_beyond_any_return_are_a_fault_unless_they_began_there():
    q = exact("FrozenLake-v1")
    assert codes(tabrl.doctor(1000 * q, "FrozenLake-v1"), "fault") == ["impossible-values"]
    optimistic = tabrl.train("FrozenLake-v1", initial=50, runs=1, episodes=300).q[0]
    assert "impossible-values" in codes(tabrl.doctor(optimistic, "FrozenLake-v1"), "note")


def test_a_table_made_with_another_gamma_says_which():
    diagnosis = tabrl.doctor(exact("cliff", 0.99), "cliff")
    assert diagnosis.healthy
    assert diagnosis.findings[-1].fix == "Add --gamma 0.99."


def test_a_discount_that_changes_the_best_policy_is_named():
    assert codes(tabrl.doctor(exact("FrozenLake-v1", 0.3), "FrozenLake-v1", gamma=0.3), "fault") == ["gamma-too-small"]
    assert tabrl.doctor(exact("FrozenLake-v1", 0.9), "FrozenLake-v1", gamma=0.9).healthy


@pytest.mark.parametrize(("limit", "healthy"), [(12, False), (13, True)])
def test_the_goal_is_out_of_reach_only_below_its_distance(limit, healthy):
    diagnosis = tabrl.doctor(exact("cliff"), tabrl.world("cliff", time_limit=limit))
    assert codes(diagnosis) == ([] if healthy else ["goal-out-of-reach"])


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_placed(value):
    q = exact("cliff")
    q[36, RIGHT] = value
    diagnosis = tabrl.doctor(q, "cliff")
    assert (codes(diagnosis), diagnosis.regret, diagnosis.best_score) == (["diverged"], None, -13)
    assert "right in (3,0)" in str(diagnosis)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gamma", [0, 0.9, 1])
@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
@pytest.mark.parametrize("world", ["cliff", "FrozenLake-v1", "gambler", "bandit", "maximization-bias"])
def test_any_table_gets_a_report(world, scale, gamma):
    q = scale * np.random.default_rng(1).normal(size=tabrl.world(world).legal.shape)
    diagnosis = tabrl.doctor(q, world, gamma=gamma)
    assert diagnosis.regret >= 0
    assert "nan" not in str(diagnosis)
    assert sum(each.share for each in diagnosis.mistakes) == pytest.approx(float(diagnosis.regret > 0))
