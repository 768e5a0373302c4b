import numpy as np
import pytest
from scipy import stats

from tabrl import InputError, views
from tabrl.views.curves import mean_interval


def test_the_interval_is_students():
    samples = np.random.default_rng(0).normal(size=(7, 3))
    samples[5:, 2] = np.nan
    _, *ends = mean_interval(samples, axis=0)
    np.testing.assert_allclose(ends, stats.ttest_1samp(samples, 0, nan_policy="omit").confidence_interval())


def test_one_sample_has_no_interval():
    np.testing.assert_array_equal(mean_interval([3.0]), [3, np.nan, np.nan])


@pytest.mark.parametrize(("episodes", "window"), [(1, 1), (30, 1), (30, 100), (700, 7), (5003, 101)])
def test_the_curve_is_a_plain_moving_average(episodes, window):
    returns = np.random.default_rng(episodes).normal(size=(4, episodes))
    curve = views.chart({"a": returns}, window=window).curves["a"]
    plain = np.array([returns[:, max(0, int(end) - window) : int(end)].mean(axis=1) for end in curve.x])
    assert curve.x[-1] == episodes
    np.testing.assert_allclose(curve.mean, plain.mean(axis=1))
    np.testing.assert_allclose(curve.high, stats.ttest_1samp(plain, 0, axis=1).confidence_interval().high)


def test_episodes_that_few_runs_reached_have_no_band():
    returns = np.random.default_rng(0).normal(size=(20, 100))
    returns[3:, 60:] = returns[:, 90:] = np.nan
    curve = views.chart({"a": returns}, window=5).curves["a"]
    assert (curve.x[curve.fair - 1], curve.x[-1]) == (60, 90)
    assert np.isnan(curve.low).tolist() == [False] * 60 + [True] * 30


@pytest.mark.parametrize("first", [-2_000, -100_000])
def test_wild_first_episodes_and_a_hopeless_agent_do_not_flatten_the_rest(first):
    learner = np.tile(-50 + first * np.exp(-np.arange(1000) / 15), (3, 1))
    low, high = views.chart({"a": learner, "b": np.full((3, 1000), -6e4)}, references={"best": -13}).y_range
    assert -150 < low < -50 < -13 < high < 0


@pytest.mark.parametrize("returns", [np.zeros((2, 5)), np.full((2, 5), np.nan), np.zeros((2, 0)), [[1.0]]])
def test_flat_and_empty_curves_still_have_a_range(returns):
    low, high = views.draw_curves({"a": returns}).get_ylim()
    assert np.isfinite([low, high]).all()
    assert low < high


@pytest.mark.parametrize("options", [{"window": 0}, {"window": 2.5}, {"x": [1, 2]}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        views.chart({"a": np.zeros((2, 5))}, **options)


def test_runs_that_end_early_do_not_make_the_wild_start_count_as_settled():
    returns = np.tile(2 - 500 * np.exp(-np.arange(500) / 8), (10, 1))
    returns[:2, 50:] = np.nan
    assert views.chart({"a": returns}, references={"best": 3}).y_range[0] > -5


def test_a_curve_that_reaches_zero_does_not_push_the_others_off_the_chart():
    curves = {"exact in the end": np.zeros((2, 10)), "not quite": np.full((2, 10), 0.9)}
    low, high = views.chart(curves, references={"exact": 0}).y_range
    assert low < 0 and high > 0.9


def test_an_infinite_regret_spoils_only_its_own_checkpoint():
    curve = views.chart({"regret": [[np.inf, 4, 2], [1, 2, 0]]}, window=1).curves["regret"]
    assert curve.mean.tolist() == [np.inf, 3, 1]


def test_a_curve_of_regret_is_shown_whole():
    regret = np.tile([2.5, 2, 0.1, *[0] * 30, np.inf], (2, 1))
    assert views.chart({"a": regret}, window=1).y_range[1] < 2.5 < views.chart({"a": regret}, whole=True).y_range[1] < 3


def test_one_disaster_does_not_lift_the_band_above_the_best_run():
    curve = views.chart({"a": [[2.0]] * 99 + [[-10_000.0]]}).curves["a"]
    assert curve.low[0] < curve.mean[0] < curve.high[0] == 2
