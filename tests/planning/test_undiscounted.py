import itertools

import numpy as np
import pytest

import tabrl
from tabrl import MDP, InputError, evaluate, solve

METHODS = ["auto", "value-iteration", "policy-iteration", "modified-policy-iteration"]


def step(to, reward, ends=False):
    return [(1.0, to, reward, ends)]


def test_one_step_into_an_absorbing_state():
    world = MDP.from_table({0: {0: step(1, -1)}, 1: {0: step(1, 0)}})
    assert solve(world, 1, method="policy-iteration").values.tolist() == [-1, 0]


def test_taxi_from_a_policy_that_never_ends():
    best = solve("Taxi-v4", 1, first_policy=np.zeros(500, int), history=True)
    assert np.isneginf(best.history[0].values).all()
    assert best.start_value == pytest.approx(7.93)


@pytest.mark.parametrize("method", METHODS)
def test_the_policy_reaches_the_goal_though_every_first_action_ties(method):
    world = tabrl.world("FrozenLake-v1", is_slippery=False)
    best = solve(world, 1, method=method)
    assert best.optimal_actions[0].all()
    assert evaluate(world, best.policy, 1).score == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("way_out", [step(0, 100, True), step(0, -1)])
def test_a_cycle_that_gains_is_refused_by_name(method, way_out):
    table = [[step(1, 0), way_out], [step(2, 2), way_out], [step(1, -1), way_out]]
    world = MDP.from_table(table, state_names=["hall", "mill", "mine"])
    if way_out[0][3]:
        assert solve(world, 0.5).start_value == 100
    with pytest.raises(InputError, match=r"cycle through state (mill|mine) gains"):
        solve(world, 1, method=method)


def test_idling_for_free_beats_paying_to_end():
    world = MDP.from_table([[step(0, -1, True), step(1, 0)], [step(0, -1, True), step(0, 0)]])
    assert solve(world, 1, first_policy=[0, 0]).values.tolist() == [0, 0]


def test_a_state_that_may_never_finish_is_worth_minus_infinity():
    gamble = [(0.5, 0, 10, True), (0.5, 2, 0, False)]
    world = MDP.from_table([[gamble, step(0, -7, True)], [[], gamble], [step(2, -1), []]])
    for method in METHODS:
        best = solve(world, 1, method=method)
        assert best.values.tolist() == [-7, -np.inf, -np.inf]
        assert best.policy.tolist() == [1, 1, 0]
        assert best.start_value == -7


def test_a_total_that_never_settles():
    swing = [[step(1, 1), []], [step(0, -1), []]]
    assert np.isnan(evaluate(MDP.from_table(swing), [0, 0], 1).values).all()
    with pytest.raises(InputError, match="up and down forever"):
        solve(MDP.from_table(swing), 1)
    swing[0][1] = step(0, -5, True)
    assert solve(MDP.from_table(swing), 1).values.tolist() == [-5, -6]


def test_a_fair_bet_is_no_source_of_reward():
    bet = [(0.1, 0, 7.0, False), (0.7, 0, -1.0, False), (0.2, 0, 0.0, False)]
    assert solve(MDP.from_table([[bet, step(0, 1, True)]]), 1).start_value == 1


def test_value_iteration_does_not_pass_off_a_wrong_limit():
    """Sweeps from zero settle on 1 for the first state, by putting off the cost forever."""
    world = MDP.from_table([[step(0, 0), step(1, 1)], [step(0, -2, True), []]])
    assert solve(world, 1).start_value == 0
    with pytest.raises(InputError, match="Sweeps did not solve"):
        solve(world, 1, method="value-iteration")


@pytest.mark.parametrize("lowest_stake", [0, 1])
def test_the_gambler_has_all_tied_stakes(lowest_stake):
    def bet(capital, stake):
        won, lost = capital + stake, capital - stake
        return [(0.4, won, won == 100, won == 100), (0.6, lost, 0, lost == 0)]

    table = [
        [bet(s, a) if 0 < s < 100 and lowest_stake <= a <= min(s, 100 - s) else [] for a in range(51)]
        for s in range(101)
    ]
    world = MDP.from_table(table, start=50)
    for method in METHODS:
        best = solve(world, 1, method=method)
        ties = best.optimal_actions[:, 1:]
        assert [(np.flatnonzero(ties[s]) + 1).tolist() for s in (51, 64)] == [[1, 49], [11, 14, 36]]
        assert (ties.sum(axis=1) > 1).sum() == 72
        assert evaluate(world, best.policy, 1).values[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])


@pytest.mark.parametrize(("size", "holes", "slip"), [(12, 0.1, 0.05), (45, 0.02, 0.3)])
def test_the_safest_policy_may_take_ages(size, holes, slip):
    world = tabrl.world("lake", size=size, holes=holes, slip=slip, seed=2, hole_reward=-1)
    best = solve(world, 1)
    assert (solve(world, 0.99999).values <= np.maximum(best.values, 0) + 1e-6).all()
    assert best.start_value == pytest.approx(1)
    assert evaluate(world, best.policy, 1).values == pytest.approx(best.values)


def total_reward(P, R):
    """By doubling: the sum over 2^30 steps, read as infinite if it is huge, and as NaN if reward still flows."""
    total, size = R, abs(R)
    for _ in range(30):
        total, size, P = total + P @ total, size + P @ size, P @ P
    return np.select([total > 1e4, total < -1e4, size > 1e6], [np.inf, -np.inf, np.nan], total)


@pytest.mark.parametrize("seed", range(150))
def test_against_trying_every_policy(seed, make, oracle):
    rewards = [[0, 0, -1], [0, 0, 0, 1, -1], [-1, -2, -2, 1], [0, 0, 0, 0, 1]][seed % 4]
    world = make.random_world(seed, 4, 2, 1 + seed % 3 // 2, ending=0.25, rewards=rewards)
    epsilon = 0.2 if seed % 5 == 0 else 0
    policies = list(itertools.product(*map(np.flatnonzero, world.legal)))
    tables = [tabrl.planning.policy_table(world, policy, epsilon) for policy in policies]
    totals = np.array([total_reward(*oracle.chain(world, table)) for table in tables])
    best = np.fmax.reduce(totals, initial=-np.inf)
    if (best == np.inf).any() or np.isnan(totals[:, best == -np.inf]).any():
        with pytest.raises(InputError, match="At gamma 1"):
            solve(world, 1, epsilon=epsilon)
        return
    for first in policies[::3]:
        found = solve(world, 1, epsilon=epsilon, first_policy=first)
        assert found.values == pytest.approx(best, abs=1e-5)
        assert totals[policies.index(tuple(found.policy))] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize(("step_reward", "hole", "goal"), [(-1, -100, None), (0, 0, 1)])
def test_a_large_lake(step_reward, hole, goal, make):
    world = make.lake(40, hole, step=step_reward, goal=goal)
    best = solve(world, 1)
    assert best.values == pytest.approx(solve(world, 1, method="policy-iteration").values, abs=1e-6)
    assert not evaluate(world, best.policy, 1).loops


@pytest.mark.parametrize("gamma", [0.9999, 1])
def test_sweeps_do_not_overshoot_far_above_the_optimum(gamma):
    """They once did, and came down so slowly that policy iteration began from a policy that wandered for ages."""
    world = tabrl.world("gridworld", size=130, slip=0.2)
    best = solve(world, gamma)
    assert best.method == ("policy-iteration" if gamma == 1 else "modified-policy-iteration")
    assert evaluate(world, best.policy, gamma).values == pytest.approx(best.values, abs=1e-6)
