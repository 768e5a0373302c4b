import numpy as np
import pytest

import tabrl
from tabrl import MDP, InputError, evaluate, solve
from tabrl.planning import can_end, grade, greedy, quick_scores, reachable, route, scores
from tabrl.planning.scoring import score
from tabrl.worlds import Grid

UP, RIGHT, DOWN, LEFT = range(4)


@pytest.mark.parametrize("name", ["cliff", "FrozenLake-v1", "Taxi-v4"])
def test_grades_match_dense_algebra(name, oracle):
    world, rng = tabrl.world(name), np.random.default_rng(0)
    best = solve(world, 0.95)
    q = np.round(best.q + rng.normal(size=(70, *best.q.shape)) * np.geomspace(1e-5, 2, 70)[:, None, None], 2)
    q[0] = best.q
    grades = grade(world, q, 0.95, workers=2)
    for run in range(0, 70, 23):
        P, R = oracle.chain(world, greedy(world, q[run]))
        value = world.start @ np.linalg.solve(np.eye(world.n_states) - 0.95 * P, R)
        assert grades.value[run] == pytest.approx(value)
        assert grades.regret[run] == pytest.approx(best.start_value - value, abs=1e-9)
        assert grades.optimal[run] == (best.start_value - value < 1e-9)
        assert grades.loops[run] == (world.start @ np.linalg.solve(np.eye(len(P)) - (1 - 1e-13) * P, 1 + 0 * R) > 1e9)
    assert 0 < grades.optimal.sum() < 70
    assert np.array_equal(grade(world, q, 0.95, workers=1).value, grades.value)
    assert scores(world, q)[46] == evaluate(world, greedy(world, q[46])).score


def test_looping_and_diverged_runs():
    q = np.repeat([solve("cliff").q], 5, axis=0)
    q[1, 30, LEFT], q[2, 0, UP], q[3, 0, UP], q[4, 0, UP] = 0, np.nan, np.inf, -np.inf
    grades = grade("cliff", q, 1)
    assert grades.optimal.tolist() == [True, False, False, False, False]
    assert grades.loops.tolist() == [False, True, False, False, False]
    assert grades.diverged.tolist() == [False, False, True, True, True]
    np.testing.assert_equal(grades.regret, [0, np.inf, np.nan, np.nan, np.nan])
    np.testing.assert_equal(grades.value, [-13, -np.inf, np.nan, np.nan, np.nan])
    np.testing.assert_equal(scores("cliff", q), [-13, -10_000, np.nan, np.nan, np.nan])


@pytest.mark.parametrize("size", [33, 125])
@pytest.mark.parametrize(("step", "goal"), [(-1, None), (0, 1)])
def test_a_long_maze_tells_the_best_route_from_dawdling(size, step, goal, make):
    world = make.snake(size, step, goal)
    right = np.eye(4)[solve(world, 0.9).policy]
    dawdles, stuck = right.copy(), right.copy()
    dawdles[world.n_states - 5], stuck[world.n_states - 5] = 0, [2, 0, 0, 0]
    grades = grade(world, [right, dawdles, stuck, 0 * right], 0.9)
    assert grades.optimal.tolist() == [True, False, False, False]
    assert grades.loops.tolist() == [False, False, True, False]


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_optimal_means_the_same_at_any_scale(scale):
    world = MDP.from_table([[[(1.0, 0, scale * reward, True)] for reward in (0.3, 0.1 + 0.2, 0.3 - 1e-8)]])
    assert grade(world, np.eye(3)[:, None], 0.9).optimal.tolist() == [True, True, False]


def test_looping_is_optimal_where_it_pays_best():
    world = MDP.from_table([[[(1.0, 0, 1.0, False)], [(1.0, 0, 2.0, True)]]])
    grades = grade(world, [[[1, 0]], [[0, 1]]], 0.9)
    assert (grades.optimal.tolist(), grades.loops.tolist()) == ([True, False], [True, False])


def test_tables_of_other_kinds_and_shapes():
    assert grade("cliff", np.zeros((0, 48, 4)), 0.9).regret.shape == scores("cliff", np.zeros((0, 48, 4))).shape == (0,)
    assert grade("cliff", np.broadcast_to(solve("cliff").q.astype(np.float32), (2, 48, 4))).optimal.all()
    with pytest.raises(InputError, match=r"needs \(runs, 48, 4\)"):
        grade("cliff", np.zeros((48, 4)))


def test_a_route_shows_the_way_or_the_loop():
    q = solve("cliff").q.copy()
    way = route("cliff", q)
    assert way.states.tolist() == [36, *range(24, 36), 47]
    assert (way.actions.tolist(), way.loops) == ([UP, *[RIGHT] * 11, DOWN], False)
    assert route("cliff", q, start=35).states.tolist() == [35, 47]
    q[26] = 0
    assert route("cliff", q).states.tolist() == [36, 24, 25, 26]
    q[26, LEFT] = 1
    assert (route("cliff", q).states.tolist(), route("cliff", q).loops) == ([36, 24, 25, 26, 25], True)
    with pytest.raises(InputError, match="cannot start at 48"):
        route("cliff", q, start=48)


def test_a_route_on_ice_heads_for_the_goal(make):
    world = make.lake(12, hole=0, step=0, goal=1)
    assert route(world, solve(world).q).states[-1] == 143


def test_an_unreachable_goal_is_seen():
    walled = Grid(rows=("S.#.G",))
    assert reachable(walled).tolist() == [True, True, False, False, False]
    assert not can_end(walled)
    assert can_end("cliff")
    assert reachable("cliff").sum() == 37
    assert grade(walled, np.zeros((1, 5, 4)), 1).loops.all()


@pytest.mark.parametrize(
    "world",
    [
        ("random", {"states": 1500, "ending": 0}),
        ("random", {"states": 1500, "branching": 2}),
        ("lake", {"size": 110, "holes": 0.1, "hole_reward": -1}),
        ("gridworld", {"size": 110, "slip": 0.3}),
    ],
)
def test_entangled_policies_are_graded_as_if_their_equations_were_solved(world):
    world, rng = tabrl.world(world[0], **world[1]), np.random.default_rng(0)
    best = grade(world, np.zeros((0, *world.legal.shape)), 0.9).best
    q = [best.q, np.zeros(best.q.shape), rng.integers(2, size=best.q.shape)]
    grades, found = grade(world, q, 0.9), [evaluate(world, greedy(world, table), 0.9) for table in q]
    assert grades.optimal.tolist() == [True, False, False]
    assert grades.value == pytest.approx([each.start_value for each in found], rel=1e-9)
    assert grades.loops.tolist() == [each.loops for each in found]


@pytest.mark.parametrize("time_limit", [1000, 1001])
@pytest.mark.parametrize("ending", [0, 0.002])
@pytest.mark.parametrize("period", [1, 2, 3])
def test_a_score_sums_the_rest_only_when_it_may(period, ending, time_limit, oracle):
    rng = np.random.default_rng(0)

    def outcomes(state):
        onward = period * rng.integers(60 // period, size=30) + (state + 1) % period
        return [((1 - ending) / 30, to, state % 6, False) for to in onward] + [(ending, 0, -5, True)]

    world = MDP.from_table([[outcomes(state)] for state in range(60)], time_limit=time_limit)
    (P, R), total = oracle.chain(world, np.ones((60, 1))), np.zeros(60)
    for _ in range(time_limit):
        total = R + P @ total
    assert scores(world, np.zeros((1, 60, 1))) == pytest.approx(total[0], rel=1e-10)


def test_scores_that_take_long_are_left_out_of_reports_and_can_be_interrupted(monkeypatch):
    world, q = tabrl.world("gridworld", size=200), np.zeros((2, 200 * 200, 4))
    monkeypatch.setattr("tabrl.planning.grading.SCORE_EFFORT", 100_000)
    assert np.isnan(quick_scores(world, q)).all()
    assert quick_scores("cliff", [solve("cliff").q]) == -13

    def interrupted(world, chances, effort, stop):
        if chances[0, 0] == 1:
            raise KeyboardInterrupt
        return score(world, chances, effort, stop)  # it would take a minute

    q[0, 0, 0] = 1
    monkeypatch.setattr("tabrl.planning.grading.score", interrupted)
    with pytest.raises(KeyboardInterrupt):
        scores(world, q, workers=2)
