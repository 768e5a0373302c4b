import numpy as np
import pytest
from references import REFERENCES

import tabrl
from tabrl import MDP, InputError, evaluate, solve
from tabrl.planning import greedy, policy_table
from tabrl.planning.dynamics import dynamics_of
from tabrl.planning.elimination import eliminate
from tabrl.planning.sparse import sparse_worth


def random_policy(world, seed):
    rng = np.random.default_rng(seed)
    weights = world.legal * rng.random(world.legal.shape) * (rng.random(world.legal.shape) < 0.4)
    weights[:, 0] += weights.sum(axis=1) == 0
    return weights / weights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("seed", "states"), [*enumerate([1, 3, 10, 60] * 5), (0, 1200)])
def test_values_and_score_against_dense_algebra(seed, states, make, oracle):
    world = make.random_world(seed, states, branches=4, rewards=[None, [-1, -1, 3]][seed % 2])
    world, policy = world.with_details(time_limit=17), random_policy(world, seed)
    P, R = oracle.chain(world, policy)
    found = evaluate(world, policy, 0.95)
    assert found.values == pytest.approx(np.linalg.solve(np.eye(states) - 0.95 * P, R), abs=1e-10)
    assert (policy * np.where(world.legal, found.q, 0)).sum(axis=1) == pytest.approx(found.values)
    total = np.zeros(states)
    for _ in range(17):
        total = R + P @ total
    assert found.score == pytest.approx(total[0])


@pytest.mark.parametrize("gamma", [0, 0.9, 1])
def test_both_ways_of_solving_agree_on_traps_and_infinities(gamma, make):
    for seed in range(60):
        world = make.random_world(seed, 9, 2, 1 + seed % 2, rewards=[[0, 0, 0, 1, -1], [0, -1]][seed % 3 // 2])
        dynamics, policy, roots = dynamics_of(world, gamma), random_policy(world, seed), np.arange(1 + seed % 9)
        searched, done = eliminate(dynamics, policy[np.newaxis], roots)
        assert done.all()
        for one, other in zip(searched.at(roots), sparse_worth(dynamics, policy, roots).at(roots), strict=True):
            np.testing.assert_allclose(one[0], other, atol=1e-9)


def test_a_random_walk_on_a_large_open_grid():
    """Walking from the far wall to the goal's wall, n cells away, takes 2n(n + 1) steps on average."""
    size = 120
    world = tabrl.world(tabrl.worlds.Grid(rows=("S" + "." * (size - 1) + "G",) * size))
    assert evaluate(world, "random", 1).start_value == pytest.approx(-2 * size * (size + 1), rel=1e-10)


def test_reference_values():
    expected = REFERENCES["gym.cliff.random_policy"]["value"]["ret"]
    assert evaluate("cliff", "random", 1).start_value == pytest.approx(expected, abs=1e-3)
    around_best = evaluate("cliff", greedy("cliff", solve("cliff").q), 1, epsilon=0.1)
    expected = REFERENCES["gym.cliff.eps_greedy_around_optimal.ties_uniform"]["value"]
    assert around_best.start_value == pytest.approx(expected)
    assert around_best.score == pytest.approx(expected)
    lake = REFERENCES["gym.lake4.success.g0.99_policy.h100"]["value"]
    assert evaluate("FrozenLake-v1", solve("FrozenLake-v1").policy).score == pytest.approx(lake)


def test_a_policy_that_loops():
    upward = evaluate("cliff", np.zeros(48, int), 1)
    assert (upward.loops, upward.start_value, upward.score) == (True, -np.inf, -10_000)
    assert evaluate("cliff", np.zeros(48, int), 0.9).start_value == pytest.approx(-10)


def test_nothing_loops_in_a_world_without_end():
    assert not evaluate(MDP.from_table([[[(1.0, 0, 1.0, False)]]]), "random").loops


def test_ties_and_exploration_cover_legal_actions_only():
    end = [(1.0, 0, 0.0, True)]
    world = MDP.from_table([[end, end, end, [], end]])
    assert greedy(world, [[0, 0, -1, 9, 0]])[0] == pytest.approx([1 / 3, 1 / 3, 0, 0, 1 / 3])
    assert policy_table(world, [2], 0.4)[0] == pytest.approx([0.1, 0.1, 0.7, 0, 0.1])
    with pytest.raises(InputError, match="illegal action"):
        policy_table(world, [[0, 0, 0, 1, 0]])


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("greedy", 'or "random"'),
        (None, 'or "random"'),
        ([[1], [1, 2]], 'or "random"'),
        (np.zeros(47), r"shape \(47,\)"),
        (np.full(48, 4), r"action 4 in state \(0,0\)"),
        (np.full(48, -1), "action -1"),
        (np.full(48, 0.5), "action 0.5"),
        (np.full((48, 4), 0.3), "add up to 1"),
        (np.full((48, 4), np.nan), "add up to 1"),
    ],
)
def test_bad_policies(policy, message):
    with pytest.raises(InputError, match=message):
        evaluate("cliff", policy)
