import pickle
import subprocess
import sys
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from references import REFERENCES

import tabrl
from tabrl import MDP, InputError, evaluate, solve
from tabrl.planning import route

METHODS = ["auto", "value-iteration", "policy-iteration", "modified-policy-iteration"]
WORLDS = {
    "gym.cliff": ("CliffWalking-v1", {}),
    "gym.cliff_slippery": ("CliffWalkingSlippery-v1", {}),
    "gym.lake4": ("FrozenLake-v1", {}),
    "gym.lake4_dry": ("FrozenLake-v1", {"is_slippery": False}),
    "gym.lake8": ("FrozenLake8x8-v1", {}),
    "gym.taxi": ("Taxi-v4", {}),
    "cliff_fatal": ("cliff-fatal", {}),
    "gridworld": ("gridworld", {}),
}


@pytest.mark.parametrize("key", [key for key in REFERENCES if key.partition(".vstar.g")[0] in WORLDS])
def test_reference_values_by_every_method(key):
    name, _, gamma = key.partition(".vstar.g")
    world, gamma, expected = tabrl.world(WORLDS[name][0], **WORLDS[name][1]), float(gamma), REFERENCES[key]["value"]
    for method in METHODS:
        best = solve(world, gamma, 1e-7, method=method)
        assert best.start_value == pytest.approx(expected, abs=1e-6)
        assert evaluate(world, best.policy, gamma).start_value == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("gamma", [0.9, 0.99, 1.0])
def test_best_epsilon_greedy_policy_on_the_cliff(gamma):
    expected = REFERENCES[f"gym.cliff.best_eps_greedy.g{gamma}"]["value"]
    for method in METHODS:
        best = solve("cliff", gamma, epsilon=0.1, method=method)
        assert best.start_value == pytest.approx(expected, abs=1e-6)
        assert len(route("cliff", best.q).actions) == 15


@pytest.mark.parametrize("seed", range(40))
def test_error_bounds_hold_against_a_linear_program(seed, make, oracle):
    rng = np.random.default_rng(seed)
    gamma, epsilon = rng.choice([0, 0.5, 0.9, 0.99]), rng.choice([0, 0, 0.2, 1])
    shape = {"states": rng.choice([1, 5, 40, 130]), "branches": rng.choice([1, 3, 9]), "ending": rng.choice([0, 0.1])}
    world = make.random_world(seed, actions=3 if seed % 5 else 20, rewards=[None, [-1, -1, 0, 2]][seed % 2], **shape)
    values, (P, R) = oracle.linear_program(world, gamma, epsilon), oracle.dense(world)
    q = np.where(world.legal, R + gamma * P @ values, -np.inf)
    for method in METHODS:
        for tolerance in (1e-6, 0.5):
            best = solve(world, gamma, tolerance, method=method, epsilon=epsilon)
            assert best.error_bound <= tolerance
            within = pytest.approx(best.values, abs=best.error_bound + 1e-9)
            assert values == within
            assert best.q == pytest.approx(q, abs=best.error_bound + 1e-9)
            assert best.optimal_actions[q >= q.max(axis=1, keepdims=True) - 1e-13].all()
            assert not best.optimal_actions[q < q.max(axis=1, keepdims=True) - 4 * best.error_bound - 1e-7].any()
            assert evaluate(world, best.policy, gamma, epsilon=epsilon).values == within


@pytest.mark.parametrize(("hole", "slip"), [(-1, 2 / 3), (-100, 2 / 3), (-1000, 0.2), (-100, 0.02)])
def test_sweeps_agree_with_policy_iteration_on_lakes(hole, slip, make):
    world = make.lake(50, hole, slip)
    quick, exact = solve(world), solve(world, method="policy-iteration")
    assert quick.method == "modified-policy-iteration"
    assert abs(quick.values - exact.values).max() <= quick.error_bound + exact.error_bound <= 1e-6
    assert quick.optimal_actions[np.arange(world.n_states), exact.policy][world.legal.any(axis=1)].all()


@pytest.mark.parametrize("ending", [0, 0.1])
def test_passing_over_actions_changes_no_sweep(ending, make, oracle):
    world = make.random_world(0, 90, actions=30, ending=ending, rewards=[-3, -1, 0, 1])
    (P, R), values, best = oracle.dense(world), np.zeros(90), solve(world, 0.9, horizon=40)
    for actions in best.policy_by_step[::-1]:
        q = np.where(world.legal, R + 0.9 * P @ values, -np.inf)
        values = q.max(axis=1)
        assert q[np.arange(90), actions] == pytest.approx(values, abs=1e-12)
    assert best.values == pytest.approx(values, abs=1e-12)


@pytest.mark.parametrize("size", [41, 125])
def test_the_best_epsilon_greedy_policy_finds_its_way_through_a_long_maze(size, make):
    world = make.snake(size)
    best = solve(world, 0.9, epsilon=0.1)
    assert best.values == pytest.approx(evaluate(world, best.policy, 0.9, epsilon=0.1).values, abs=1e-6)
    assert np.array_equal(best.policy, solve(world, 0.9).policy)


def test_overshooting_recovers_where_most_steps_scatter_and_a_long_chain_does_not():
    scattered = {s: {0: [(0.1, (s + k) % 2000, -k, k == 0) for k in range(10)]} for s in range(2000)}
    rungs = range(2000, 2000 + 32 * 200)
    ladder = {s: {0: [(1.0, s + 32 if s + 32 in rungs else 0, s % 7, False)]} for s in rungs}
    world = MDP.from_table(scattered | ladder)
    exact = solve(world, method="policy-iteration")
    assert solve(world, method="modified-policy-iteration").values == pytest.approx(exact.values, abs=1e-6)


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize(("step", "goal"), [(-1, None), (0, 1)])
def test_a_long_maze_is_solved_where_values_round_to_nothing(gamma, step, goal, make):
    world, length = make.snake(125, step, goal), 63 * 124 + 124
    best = solve(world, gamma)
    assert evaluate(world, best.policy, 1).start_value == best.best_score == (goal or -length)


def test_the_best_q_keeps_its_order_where_values_round_to_one_number(make):
    best = solve(make.snake(41), 0.9)
    assert best.q[0] == pytest.approx(-10, abs=1e-14)
    assert np.array_equal(best.q.argmax(axis=1), best.policy)


@pytest.mark.parametrize(("gamma", "scale"), [(0.99, 1), (0.99, 10**6), (0.9999, 1000), (1, 10**5)])
def test_error_bounds_hold_against_exact_fractions(gamma, scale):
    """Two states that swap with chance 1/4, or end with chance 1/1024. Their values are known to the last digit."""
    swap, end, rewards = 1 / 4, 1 / 1024, (0.3 * scale, 0.7 * scale)
    stay = 1 - swap - end
    table = [[[(stay, s, r, False), (swap, 1 - s, r, False), (end, s, r, True)]] for s, r in enumerate(rewards)]
    a, b, (r, t) = 1 - Fraction(gamma) * Fraction(stay), Fraction(gamma) * Fraction(swap), map(Fraction, rewards)
    for method in METHODS:
        best = solve(MDP.from_table(table), gamma, 1e-6 if method == "auto" else 1e-6 * scale, method=method)
        assert abs(Fraction(best.values[0]) - (a * r + b * t) / (a * a - b * b)) <= best.error_bound


@pytest.mark.parametrize("method", METHODS)
def test_all_rewards_zero(method, make):
    for gamma in (0.9, 1):
        assert not solve(make.random_world(0, rewards=[0]), gamma, method=method).values.any()


def test_a_discount_very_near_one(make):
    assert solve("cliff", 1 - 1e-12).start_value == pytest.approx(-13)
    world = make.lake(40, -100)
    assert solve(world, 0.99999).values == pytest.approx(solve(world, 0.99999, method="policy-iteration").values)


def test_memory_is_in_proportion_to_the_outcomes():
    states, rng = 100_000, np.random.default_rng(0)
    count = states * 2 * 3
    outcomes = {"next_state": rng.integers(states, size=count), "reward": rng.normal(size=count)}
    outcomes |= {"probability": np.full(count, 1 / 3), "terminated": np.zeros(count, bool)}
    world = MDP(n_actions=2, first=np.arange(0, count + 1, 3), start=np.full(states, 1 / states), **outcomes)
    solve(world, 0.9)
    tracemalloc.start()
    best = solve(world, 0.9)
    values = evaluate(world, best.policy, 0.9).values
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values == pytest.approx(best.values, abs=1e-6)
    assert peak < 200 * count


@pytest.mark.parametrize("horizon", [100, 200])
def test_backward_induction(horizon, oracle):
    world, expected = tabrl.world("FrozenLake-v1"), REFERENCES[f"gym.lake4.success.finite_horizon.h{horizon}"]["value"]
    best = solve(world, 1, horizon=horizon)
    assert best.start_value == pytest.approx(expected, abs=1e-9)
    assert solve(world.with_details(time_limit=horizon)).best_score == pytest.approx(expected, abs=1e-9)
    (P, R), presence, earned, states = oracle.dense(world), world.start, 0, np.arange(16)
    for actions in best.policy_by_step:
        earned, presence = earned + presence @ R[states, actions], presence @ P[states, actions]
    assert earned == pytest.approx(expected, abs=1e-9)
    assert best.q.max(axis=1)[0] == pytest.approx(expected)


def test_backward_induction_defaults_to_the_time_limit():
    assert solve("FrozenLake-v1", method="backward-induction").horizon == 100


@pytest.mark.parametrize("seed", range(12))
def test_best_score_stops_early_only_when_it_may(seed, make, oracle):
    world = make.random_world(seed, branches=1 + seed % 3, ending=0.1 * (seed % 2)).with_details(time_limit=1000)
    (P, R), values = oracle.dense(world), np.zeros(world.n_states)
    for _ in range(1000):
        values = np.where(world.legal, R + P @ values, -np.inf).max(axis=1)
    assert solve(world).best_score == pytest.approx(values[0], rel=1e-8)


def test_best_score_in_a_maze_longer_than_the_time_limit(make):
    assert solve(make.snake(41).with_details(time_limit=50)).best_score == -50
    assert solve(make.snake(41, 0, 1).with_details(time_limit=50)).best_score == 0


@pytest.mark.parametrize("method", METHODS)
def test_stopping_short_is_an_error(method, make):
    with pytest.raises(InputError, match="tolerance of 1e-18"):
        solve(make.random_world(1), 0.9, 1e-18, method=method)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gamma": 1.1}, "gamma must be"),
        ({"gamma": float("nan")}, "gamma must be"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"epsilon": "0.1"}, "epsilon must be"),
        ({"method": "value iteration"}, 'Did you mean "value-iteration"'),
        ({"horizon": 0}, "horizon must be"),
        ({"horizon": 10**12}, "horizon must be"),
        ({"horizon": 5, "method": "policy-iteration"}, "horizon goes with"),
        ({"method": "backward-induction"}, "needs a horizon"),
        ({"first_policy": [0, 1]}, "48 action numbers"),
        ({"horizon": 900_000, "history": True}, "history of cliff can hold"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        solve("cliff", **options)


def test_a_solution_can_be_pickled():
    best = solve("cliff")
    assert np.array_equal(pickle.loads(pickle.dumps(best)).q, best.q)


def test_small_worlds_need_no_sparse_solvers():
    code = "import sys, tabrl.planning as p; p.grade('cliff', [p.solve('cliff', 1).q]); print(*sys.modules)"
    assert "scipy.sparse" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
