"""The textbook's worlds, against values that were worked out apart from tabrl."""

import numpy as np
import pytest

import tabrl


@pytest.mark.parametrize(
    ("name", "options", "start_value"),
    [
        ("windy", {}, -15),
        ("windy", {"kings": True}, -7),
        ("windy", {"kings": True, "stay": True}, -7),
        ("windy", {"kings": True, "gusts": True}, -10.9646090535),
        ("dyna-maze", {}, 0.51334208328),
        ("blocking-maze", {}, 0.630249409725),
        ("blocking-maze", {"changed": True}, 0.46329123016),
        ("shortcut-maze", {}, 0.46329123016),
        ("shortcut-maze", {"changed": True}, 0.630249409725),
        ("four-by-three", {}, 0.745308219178),
        ("four-by-three", {"gamma": 0.9}, 0.373851712327),
        ("four-by-three", {"charge_exit": True}, 0.705308219178),
        ("maximization-bias", {}, 0),
    ],
)
def test_optimal_start_value(name, options, start_value):
    assert tabrl.solve(tabrl.world(name, **options)).start_value == pytest.approx(start_value, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "options", "values"),
    [
        ("jump-grid", {}, {0: 21.9774852873, 1: 24.419428097, 24: 11.6797367586}),
        ("gambler", {}, {1: 0.00206562477654, 50: 0.4, 99: 0.964332967227}),
        ("gambler", {"heads": 0.25}, {10: 0.00708502024291, 51: 0.250218583505}),
        ("gambler", {"heads": 0.55}, {1: 0.181818182169, 25: 0.993374090778}),
        ("car-rental", {}, {0: 421.414063397, 20: 567.768508796, 420: 554.947706036}),
        ("car-rental", {"free_shuttle": True, "parking_fee": 4}, {0: 429.946304964, 440: 603.536700916}),
    ],
)
def test_optimal_values(name, options, values):
    found = tabrl.solve(tabrl.world(name, **options)).values
    assert found[list(values)] == pytest.approx(list(values.values()), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "options", "values"),
    [
        ("corner-grid", {}, [0, -14, -20, -22]),
        ("random-walk", {}, np.arange(6) / 6),
        ("random-walk", {"states": 19, "left": -1}, [0, *np.linspace(-0.9, 0.9, 19)]),
    ],
)
def test_values_of_the_random_policy(name, options, values):
    assert tabrl.evaluate(tabrl.world(name, **options), "random").values[: len(values)] == pytest.approx(values)


def test_a_finer_maze_has_one_start_and_as_much_wall():
    world = tabrl.world("dyna-maze", scale=3)
    assert np.flatnonzero(world.start).tolist() == [6 * 27]
    assert world.legal.any(axis=1).sum() == 423


def test_an_agent_can_walk_off_the_wall_that_rises_under_it():
    assert tabrl.world("blocking-maze", changed=True).outcomes(3 * 9 + 8, 0) == [(1, 2 * 9 + 8, 0, False)]


def test_each_problem_of_a_bandit_is_learned_apart():
    world = tabrl.world("bandit", problems=3, mean=4)
    result = tabrl.train(world, epsilon=1, alpha="1/n", episodes=20_000, runs=1)
    assert (result.lengths == 3).all()
    assert result.q[0].ravel() == pytest.approx(world.reward, abs=0.1)  # over 4 standard errors
    assert len(set(world.reward)) == 30


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("bandit", "arms", 0),
        ("bandit", "problems", 10**9),
        ("bandit", "seed", -1),
        ("gambler", "goal", 10**6),
        ("gambler", "heads", 1.5),
        ("random-walk", "states", 10**12),
        ("dyna-maze", "scale", 10**5),
        ("maximization-bias", "bets", 1),
    ],
)
def test_bad_options_are_refused(name, option, value):
    with pytest.raises(tabrl.InputError, match=f"{option}|too large"):
        tabrl.world(name, **{option: value})
