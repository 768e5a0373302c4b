"""The statistics agree with scipy.stats, and by simulation they cover what they claim."""

import numpy as np
import pytest
from scipy import stats

import tabrl
from tabrl.training.report import verdicts
from tabrl.training.statistics import (
    ONLINE_RETURN,
    STEPS_TO_OPTIMAL,
    Interval,
    chance_of_beating,
    difference,
    interquartile_mean,
    leader_against_rest,
)

TRIALS = 1000  # so a true 95% shows as 93% to 97%
SHAPES = {"normal": stats.norm(), "skewed": stats.gumbel_r(), "heavy": stats.t(5)}


def ends(interval):
    return interval.low, interval.high


def coverage(intervals, truth):
    return np.mean([interval.low <= truth <= interval.high for interval in intervals])


@pytest.mark.parametrize("count", [8, 31, 200])
def test_figures_match_scipy_s(count):
    rng = np.random.default_rng(count)
    worse = rng.normal(size=count).round(1)
    better = (0.5 * worse + rng.normal(1, size=count)).round(1)
    lead, test = difference(ONLINE_RETURN, {"worse": worse, "better": better}), stats.ttest_rel(better, worse)
    assert lead.ahead == "better"
    assert lead.p_value == pytest.approx(test.pvalue)
    assert ends(lead.gap) == pytest.approx(tuple(test.confidence_interval()))
    assert lead.chance.mean == pytest.approx(stats.mannwhitneyu(better, worse).statistic / count**2)
    assert ends(Interval.of(worse)) == pytest.approx(tuple(stats.ttest_1samp(worse, 0).confidence_interval()))
    for measure in (ONLINE_RETURN, STEPS_TO_OPTIMAL):
        assert interquartile_mean(measure, worse).mean == pytest.approx(stats.trim_mean(worse, 0.25))


def test_the_interquartile_interval_matches_scipy_s():
    sample = np.random.default_rng(0).gumbel(size=40)
    theirs = stats.ttest_ind(sample, np.zeros(40), trim=0.25, equal_var=False).confidence_interval()
    assert ends(interquartile_mean(ONLINE_RETURN, sample)) == pytest.approx(tuple(theirs))


@pytest.mark.parametrize("count", [12, 100])
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_intervals_cover_the_mean_and_the_interquartile_mean(shape, count):
    samples = shape.rvs((TRIALS, count), random_state=count)
    middle = shape.expect(lb=shape.ppf(0.25), ub=shape.ppf(0.75), conditional=True)
    assert 0.92 <= coverage(map(Interval.of, samples), shape.mean()) <= 0.975
    assert 0.92 <= coverage((interquartile_mean(ONLINE_RETURN, each) for each in samples), middle) <= 0.975


@pytest.mark.parametrize("shared", [0, 0.8], ids=["independent", "paired"])
@pytest.mark.parametrize(("count", "shift"), [(12, 0), (12, 3), (100, 0.5), (100, 3)])
def test_the_interval_covers_the_chance_of_winning(count, shift, shared):
    pairs = np.random.default_rng(1).multivariate_normal([shift, 0], [[1, shared], [shared, 1]], (TRIALS, count))
    assert coverage((chance_of_beating(*each.T) for each in pairs), stats.norm.cdf(shift / 2**0.5)) >= 0.93


def test_intervals_cover_on_real_runs():
    population = tabrl.train("cliff", "q-learning", runs=4000, episodes=200, alpha=0.5).online_returns
    samples = np.random.default_rng(0).choice(population, (TRIALS, 30))
    assert 0.925 <= coverage(map(Interval.of, samples), population.mean()) <= 0.975
    intervals = (interquartile_mean(ONLINE_RETURN, each) for each in samples)
    assert 0.925 <= coverage(intervals, stats.trim_mean(population, 0.25)) <= 0.975


@pytest.mark.parametrize("chances", [(0.02, 0.2, 0.76, 0.02), (0.73, 0.27, 0, 0), (0.4, 0.3, 0.2, 0.1)])
def test_the_interquartile_interval_covers_figures_with_few_values_as_regret_has(chances):
    population = np.repeat([0, 0.48, 0.87, 2.5], np.multiply(chances, 100).round().astype(int))
    samples = np.random.default_rng(0).choice(population, (TRIALS, 100))
    intervals = (interquartile_mean(STEPS_TO_OPTIMAL, each) for each in samples)
    assert coverage(intervals, stats.trim_mean(population, 0.25)) >= 0.93


def test_an_interval_reaches_toward_a_few_extreme_runs():
    ordinary = np.random.default_rng(0).normal(size=100)
    swayed = np.append(ordinary, -50)
    low, high = stats.ttest_1samp(swayed, 0).confidence_interval()
    assert Interval.of(swayed).low < 2 * low
    assert Interval.of(swayed).high == pytest.approx(high)
    assert Interval.of(-swayed).high == pytest.approx(-Interval.of(swayed).low)
    assert [Interval.of(each).lopsided for each in (swayed, ordinary, np.full(100, 0.1))] == [True, False, False]


@pytest.mark.parametrize(("share", "count"), [(0.03, 100), (0.1, 30), (0.005, 1000)])
def test_intervals_cover_where_disasters_are_rare(share, count):
    rng, size = np.random.default_rng(0), (TRIALS, count)
    samples = rng.normal(-20, 2, size) - (rng.random(size) < share) * rng.uniform(0, 1000, size)
    truth = -20 - 500 * share
    students = stats.ttest_1samp(samples, 0, axis=1).confidence_interval()
    assert np.mean((students.low <= truth) & (truth <= students.high)) < 0.89
    assert coverage(map(Interval.of, samples), truth) >= 0.91


@pytest.mark.parametrize(
    ("interval", "text"),
    [
        (Interval(-22.42, -23.72, -21.12), "-22.4 ± 1.3"),
        (Interval(-28.2, -69.4, -16.1), "-28 (-69 to -16)"),
        (Interval.of(np.full(5, -13.0)), "-13 ± 0"),
        (Interval.of(np.array([0.5, np.nan])), "0.5"),
        (Interval.of(np.array([np.nan])), "-"),
        (Interval.of(np.array([np.inf, 1, 2])), "inf"),
    ],
)
def test_an_interval_as_text(interval, text):
    assert str(interval) == text


DRAWS = {
    "normal": lambda rng, size: rng.normal(size=size),
    "paired": lambda rng, size: rng.normal(size=size) + 3 * rng.normal(size=size[1]),
    "coin": lambda rng, size: rng.integers(2, size=size).astype(float),
    "failing": lambda rng, size: np.where(rng.random(size) < 0.3, np.inf, rng.exponential(size=size)),
}


@pytest.mark.parametrize("size", [(2, 3), (2, 30), (6, 30)], ids=str)
@pytest.mark.parametrize("draw", DRAWS.values(), ids=DRAWS)
def test_noise_is_seldom_called_real(draw, size):
    rng = np.random.default_rng(2)
    trials = (
        leader_against_rest(STEPS_TO_OPTIMAL, dict(zip("abcdef", draw(rng, size), strict=False))) for _ in range(400)
    )
    assert np.mean([any(lead.real for lead in leads) for leads in trials]) <= 0.075


def test_a_lead_that_one_more_disaster_would_undo_could_be_noise():
    steady, said = np.random.default_rng(0).normal(-30, 1, 100), set()
    for disaster in range(-100, -500, -10):
        risky = np.append(np.linspace(-22, -18, 99), disaster)
        lead = difference(ONLINE_RETURN, {"risky": risky, "steady": steady})
        assert lead.real == (lead.gap.low > 0)
        said.add((lead.real, bool(stats.ttest_rel(risky, steady).pvalue < 0.05)))
    assert said == {(True, True), (False, True), (False, False)}  # Student's test is slower to doubt


def test_pairing_finds_a_small_steady_lead():
    rng = np.random.default_rng(3)
    luck = rng.normal(0, 10, 30)
    assert difference(ONLINE_RETURN, {"a": luck + rng.normal(1, 0.5, 30), "b": luck}).real


def test_failed_runs_count_as_worst():
    steady, hasty = np.linspace(900, 1000, 40), np.where(np.arange(40) < 15, np.inf, 10.0)
    lead = difference(STEPS_TO_OPTIMAL, {"hasty": hasty, "steady": steady})
    assert (lead.ahead, lead.real, lead.failed_behind, lead.chance.mean) == ("steady", True, 15, 15 / 40)
    assert lead.p_value == pytest.approx(2 * stats.binomtest(0, 15).pvalue)
    assert np.isnan(interquartile_mean(STEPS_TO_OPTIMAL, hasty).mean)
    assert interquartile_mean(STEPS_TO_OPTIMAL, hasty[10:]).mean == 10
    assert "hasty did not end optimal in 15 runs, and steady in 0" in next(verdicts([lead]))
    assert "In the other runs, hasty is better by 959" in next(verdicts([lead]))


@pytest.mark.parametrize(
    ("agents", "runs", "words"),
    [
        (["q-learning", "sarsa"], 40, "Online return: sarsa beats q-learning by"),
        (["sarsa:seed=1", "sarsa:seed=2"], 40, "could be noise"),
        (["sarsa", "sarsa:alpha=0.1"], 40, "no difference between"),
        (["q-learning", "sarsa"], 1, "one run cannot tell"),
        (["q-learning", "sarsa:runs=30", "sarsa:seed=2"], 40, "could be noise; over the rest it is real"),
    ],
)
def test_compare_says_whether_a_difference_is_real(agents, runs, words):
    assert words in " ".join(str(tabrl.compare("cliff", agents, runs=runs)).split())


def test_compare_gives_the_figures_and_keeps_to_one_yardstick():
    both = tabrl.compare("cliff", "q-learning", "sarsa", runs=20)
    online, regret = both.to_dict()["differences"]
    assert online["gap"]["mean"] == pytest.approx(np.mean(both[1].online_returns - both[0].online_returns))
    assert (regret["measure"], regret["ahead"], regret["real"]) == ("regret", "q-learning", True)
    unlike = tabrl.compare("cliff", "sarsa", "sarsa:gamma=0.5", runs=5, episodes=20)
    assert [each.measure for each in unlike.summary.differences] == ["online_return"]
