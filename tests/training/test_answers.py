"""Training against values that were computed apart from tabrl."""

import numpy as np
import pytest
from references import REFERENCES
from scipy import stats
from small_worlds import corridor

import tabrl


def assert_near(measured, name, runs):
    reference = REFERENCES[name]
    spread = reference.get("sd_per_run") or np.sqrt(reference["value"] * (1 - reference["value"]))
    assert measured == pytest.approx(
        reference["value"], abs=4 * spread * np.sqrt(1 / runs + 1 / reference["reference_runs"])
    )


def test_the_cliff_at_the_defaults():
    comparison = tabrl.compare("cliff", "q-learning", "sarsa", runs=1000)
    q_learning, sarsa = comparison
    assert comparison.summary.optimal_value == pytest.approx(REFERENCES["gym.cliff.vstar.g0.9"]["value"], abs=1e-6)
    assert comparison.summary.best_epsilon_greedy[0].score == pytest.approx(-20.70768, abs=1e-4)
    assert q_learning.optimal.all()
    assert_near(q_learning.online_returns.mean(), "cliff_defaults.q_learning.online_last100", 1000)
    assert_near(sarsa.online_returns.mean(), "cliff_defaults.sarsa.online_last100", 1000)
    assert_near(sarsa.loops.mean(), "cliff_defaults.sarsa.greedy_loop_rate", 1000)
    assert sarsa.loops.any()
    np.testing.assert_allclose(sarsa.online_returns, sarsa.returns[:, 900:].mean(axis=1))
    # Each fall costs 99 more than a step.
    np.testing.assert_array_equal(sarsa.returns.sum(axis=1), -sarsa.steps - 99 * sarsa.hazards)


@pytest.mark.parametrize(("options", "name"), [({}, "sample_average"), ({"alpha": 0.1}, "alpha0.1")])
def test_monte_carlo_on_the_gridworld(options, name):
    result = tabrl.train("gridworld", "monte-carlo", runs=2000, **options)
    assert_near(result.optimal.mean(), f"gridworld.monte_carlo.{name}.optimal_rate", 2000)


def test_a_time_limit_does_not_change_the_values():
    result = tabrl.train(tabrl.world("cliff", time_limit=20), episodes=5000, runs=4)
    np.testing.assert_allclose(result.values[:, 36], -7.458134, atol=1e-4)


def test_random_play_earns_what_exact_evaluation_says():
    result = tabrl.train("FrozenLake-v1", "random", episodes=5000)
    exact = tabrl.evaluate("FrozenLake-v1", "random").score
    assert result.returns.mean() == pytest.approx(exact, abs=4 * stats.sem(result.returns, axis=None))


@pytest.mark.parametrize("outcomes", [2, 3, 50])
def test_outcomes_and_starts_come_as_often_as_the_model_says(outcomes):
    chances, starts = np.random.default_rng(outcomes).dirichlet(np.ones(outcomes)), [0.2, 0.8]
    table = [[[(p, 0, 100 * s + k, True) for k, p in enumerate(chances)]] * 2 for s in (0, 1)]
    returns = tabrl.train(tabrl.MDP.from_table(table, start=starts), "random").returns.astype(int).ravel()
    seen = np.bincount(returns // 100 * outcomes + returns % 100, minlength=2 * outcomes)
    assert stats.chisquare(seen, np.outer(starts, chances).ravel() * returns.size).pvalue > 0.001


def test_reward_noise():
    world = tabrl.MDP.from_table([[[(1.0, 0, 3.0, True)]] * 2], start=0, noise=np.full(2, 0.5))
    assert stats.kstest(tabrl.train(world, "random", runs=10).returns.ravel(), stats.norm(3, 0.5).cdf).pvalue > 0.001


def test_a_goal_out_of_reach_is_reported():
    world = tabrl.world("gridworld", obstacles=[(3, 4), (4, 3)], blocking=True)
    result = tabrl.train(world, episodes=3, runs=2)
    assert (result.lengths == world.episode_cap).all()
    assert result.loops.all()
    assert "No goal can be reached" in str(result)


def test_a_budget_of_steps_pads_the_curves():
    result = tabrl.train(corridor([1, 1]), "random", steps=50_000, runs=9)
    assert (result.steps == 50_000).all()
    assert result.returns.shape == (9, result.episodes.max())
    np.testing.assert_array_equal(np.isfinite(result.returns).sum(axis=1), result.episodes)
    assert np.isnan(result.lengths).any()
    assert (abs(np.nansum(result.lengths, axis=1) - 49_980) <= 20).all()


def test_the_regret_curve_is_the_regret_of_shorter_training():
    result = tabrl.train("cliff", episodes=600, runs=10, grade_every=200)
    assert result.checkpoints.tolist() == [200, 400, 600]
    for column, episodes in enumerate(result.checkpoints):
        np.testing.assert_array_equal(
            result.regret_curve[:, column], tabrl.train("cliff", episodes=episodes, runs=10).regret
        )


@pytest.mark.parametrize("budget", ["episodes", "steps"])
def test_a_world_changes_at_the_exact_moment(budget):
    before, after = (tabrl.MDP.from_table([[[(1.0, 0, pay, True)]] * 2], start=0) for pay in (1, 5))
    result = tabrl.train(before, runs=2, changes={3: after}, **{budget: 5})
    assert result.returns.tolist() == [[1, 1, 1, 5, 5]] * 2
    assert result.summary.optimal_value == 5


def test_prediction_is_graded_by_its_error():
    result = tabrl.train("cliff", "td-0", policy="optimal", alpha=1, episodes=20, runs=2, grade_every=10)
    np.testing.assert_allclose(result.values[:, 36], -7.458134, atol=1e-6)
    assert (result.error_curve[:, 1] == result.error).all()
    assert (result.error < result.error_curve[:, 0]).all()


def test_blackjack_s_score_is_what_the_table_earns_in_gymnasium():
    """Gymnasium shows a natural as a soft 21, so a table that hits there loses its naturals too."""
    world = tabrl.world("Blackjack-v1")
    table = np.where(np.arange(world.n_states)[:, None] == world.encode((21, 10, 1)), [0, 1], [1, 0])
    hitting, sticking = (
        tabrl.train(world, "random", initial=q, runs=1, episodes=1).score[0] for q in (table, table * 0 + [1, 0])
    )
    natural_against_a_ten = 2 * (1 / 13) * (4 / 13) * (4 / 13)
    assert sticking - hitting > 0.5 * natural_against_a_ten


def test_an_unreachable_goal_leads_the_report():
    assert str(tabrl.train(tabrl.world("cliff", map="S.#G"), runs=2, episodes=2)).startswith("No goal can be reached")


def test_a_world_with_no_optimum_is_reported_without_grades():
    comparison = tabrl.compare("jump-grid", "q-learning", "sarsa", gamma=1, runs=2, episodes=2)
    assert str(comparison).startswith("Online return: q-learning")
    assert "gains reward forever" in comparison.summary.notes[0]
    assert comparison.summary.optimal_value is comparison.summary.agents[0].optimal_runs is None
    mixed = tabrl.compare("jump-grid", "q-learning", "sarsa:gamma=1", runs=2, episodes=2)
    assert str(mixed).startswith("Ended optimal: q-learning")


@pytest.mark.parametrize(("prize", "shown"), [(1e12, "value 542,025,93"), (1e-9, "value 5.42e-10")])
def test_rewards_of_any_size_are_reported(prize, shown):
    result = tabrl.train(tabrl.world("FrozenLake-v1", reward_schedule=(prize, 0, 0)), runs=2, episodes=5)
    assert shown in str(result)
    assert result.summary.best_epsilon_greedy[0].value == pytest.approx(0.3087 * prize, rel=1e-3, abs=0)


def test_a_return_that_never_reaches_the_goal_is_not_called_the_best():
    assert "Best while exploring with epsilon 0.1: value -3.606.\n" in str(tabrl.train("cliff", gamma=0.1, runs=1))


def test_the_typical_run_s_route():
    result = tabrl.train("cliff", runs=3, first_run=5)
    assert result.route().states.tolist() == [36, *range(24, 36), 47]
    assert result.route(7).actions.tolist() == [0, *[1] * 11, 2]


def test_the_report_gives_frozen_lake_s_success_rate():
    result = tabrl.train("FrozenLake-v1", runs=5, episodes=2000)
    assert result.to_dict()["agents"][0]["score"]["mean"] == pytest.approx(result.score.mean())
    assert "Greedy success rate, within 100 steps: q-learning 0." in str(result)
    assert "Greedy score, within 200 steps" in str(tabrl.train("Taxi-v4", runs=2, episodes=5))
