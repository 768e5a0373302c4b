"""Intervals, and telling a real difference from noise.

Run i of every agent starts from the same random numbers, so two agents' runs are not independent: they are compared in
pairs. A run with no figure to give (it diverged, or never got there) has failed, and counts as worse than any other.

Only scipy.special is used, because scipy.stats takes longer to import than a comparison takes to run.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
lazy from scipy.special import bdtr, stdtr, stdtrit

from tabrl.model.arrays import Floats
from tabrl.words import number

FALSE_ALARMS = 0.05  # the chance that noise passes for real, over all the comparisons that are made together
TRIMMED = 0.25  # from each end, in the interquartile mean


@dataclass(frozen=True)
class Interval:
    """A mean with its 95% interval. The ends are NaN where there is only one sample."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Floats, false_alarms: float = FALSE_ALARMS) -> Interval:
        """Student's interval, stretched toward the extreme samples if a few of those sway the mean. NaN is left out."""
        known = samples[~np.isnan(samples)]
        if not len(known):
            return UNKNOWN
        with np.errstate(all="ignore"):  # the returns of a run that diverged can overflow
            mean, error, bend = float(known.mean()), _spread(known) / math.sqrt(len(known)), _bend(known)
        reach = _t_quantile(len(known) - 1, false_alarms)
        return cls(mean, mean - _stretched(reach, -bend) * error, mean + _stretched(reach, bend) * error)

    @property
    def lopsided(self) -> bool:
        """Whether it reaches further on one side."""
        return abs(self.low + self.high - 2 * self.mean) > 1e-6 * (self.high - self.low) + 1e-12 * abs(self.mean)

    def __str__(self) -> str:
        """As in "-22.4 ± 1.3" or, if it is lopsided, "-28 (-69 to -16)"."""
        half = (self.high - self.low) / 2
        if math.isnan(half):
            return number(self.mean)
        if not 1e-6 < half < 1e9:
            mean, low, high, margin = number(self.mean), number(self.low), number(self.high), f"{half:.0g}"
        else:
            digits = max(0, 1 - math.floor(math.log10(half)))
            mean, low, high, margin = (f"{each:,.{digits}f}" for each in (self.mean, self.low, self.high, half))
        return f"{mean} ({low} to {high})" if self.lopsided else f"{mean} ± {margin}"


UNKNOWN = Interval(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Measure:
    """Something that each run has a figure for."""

    name: str
    title: str
    sign: int  # 1 if more is better, -1 if less is
    failure: str  # what happened to a run that has no figure

    def merits(self, figures: Floats) -> Floats:
        """The figures turned so that more is better, with -inf for a failed run."""
        return np.where(np.isfinite(figures), self.sign * figures, -np.inf)


ONLINE_RETURN = Measure("online_return", "online return", 1, "diverged or finished no episode")
REGRET = Measure("regret", "final regret", -1, "diverged or looped at endless cost")
STEPS_TO_OPTIMAL = Measure("steps_to_optimal", "steps until optimal", -1, "did not end optimal")
ERROR = Measure("error", "RMS error", -1, "diverged")
SCORE = Measure("score", "sampled greedy score", 1, "diverged")
MEASURES = {each.name: each for each in (ONLINE_RETURN, REGRET, STEPS_TO_OPTIMAL, ERROR, SCORE)}


@dataclass(frozen=True)
class Difference:
    """How the one that is ahead compares with one behind it."""

    measure: str
    ahead: str
    behind: str
    real: bool  # if not, it could be noise
    p_value: float  # this and the gap's interval allow for the other comparisons that were made
    gap: Interval  # how much better, over the pairs in which neither run failed
    chance: Interval  # that a run of one beats a run of the other, with a tie as half
    pairs: int
    failed_ahead: int
    failed_behind: int


def standing(merits: Floats) -> tuple[float, float]:
    """A key that sorts the best first: the smallest share of failed runs, and then the best mean of the rest."""
    sound = merits[np.isfinite(merits)]
    return 1 - len(sound) / len(merits), -float(sound.mean()) if len(sound) else 0.0


def leader_against_rest(measure: Measure, figures: Mapping[str, Floats]) -> list[Difference]:
    """The best against each of the others, from the next best down.

    Any of them might have come out on top, so the allowance is for every pair.
    """
    merits = {name: measure.merits(each) for name, each in figures.items()}
    leader, *rest = sorted(merits, key=lambda name: standing(merits[name]))
    every_pair = math.comb(len(merits), 2)
    return [difference(measure, {leader: figures[leader], other: figures[other]}, every_pair) for other in rest]


def difference(measure: Measure, figures: Mapping[str, Floats], comparisons: int = 1) -> Difference:
    """Compare two sets of runs, by name, as one of this many comparisons (Bonferroni's allowance)."""
    pairs = min(map(len, figures.values()))
    merits = {name: measure.merits(each[:pairs]) for name, each in figures.items()}
    ahead, behind = sorted(merits, key=lambda name: standing(merits[name]))
    first, second = merits[ahead], merits[behind]
    failed_first, failed_second = np.isinf(first), np.isinf(second)
    sound = ~(failed_first | failed_second)

    # Where runs failed, there are two ways to be better: to fail less often (McNemar's test), or to do better.
    tests = comparisons * (1 if sound.all() else 2)
    gap, by_gap = _paired_test(first[sound] - second[sound], FALSE_ALARMS / tests)
    by_failures = 2 * bdtr(np.sum(failed_first & ~failed_second), int(np.sum(failed_first ^ failed_second)), 0.5)
    p_value = float(min(1.0, tests * by_gap, tests * by_failures))
    failures = int(failed_first.sum()), int(failed_second.sum())
    chance = chance_of_beating(first, second)
    return Difference(measure.name, ahead, behind, p_value < FALSE_ALARMS, p_value, gap, chance, pairs, *failures)


def interquartile_mean(measure: Measure, figures: Floats) -> Interval:
    """The mean of the middle half, with Tukey and McLaughlin's interval. Unknown if a failed run is in that half."""
    ordered, count = np.sort(measure.merits(figures)), len(figures)
    cut = int(TRIMMED * count)
    middle = ordered[cut : count - cut]
    if np.isinf(middle[0]):
        return UNKNOWN
    freedom, spread = len(middle) - 1, _spread(ordered.clip(middle[0], middle[-1]))
    error = spread * math.sqrt((count - 1) / (len(middle) * max(1, freedom)))
    if _mostly_one_value(middle):
        # That hides the spread, so see what a middle half that began a standard error or two away would give.
        slip = min(cut, math.ceil(2 * math.sqrt(count * TRIMMED * (1 - TRIMMED))))
        halves = (ordered[cut + shift : count - cut + shift] for shift in (-slip, slip))
        error = max(error, *(abs(half.mean() - middle.mean()) / 2 for half in halves))
    mean, margin = float(measure.sign * middle.mean()), float(_t_quantile(freedom, FALSE_ALARMS) * error)
    return Interval(mean, mean - margin, mean + margin)


def chance_of_beating(first: Floats, second: Floats) -> Interval:
    """The chance that a run of the first has more merit than a run of the second: Mann and Whitney's U, as a share.

    Its interval is Wilson's, which stays honest near 0 and 1. Its variance is DeLong's, for paired runs or for
    independent ones, whichever is larger: the paired one alone is too small where one side nearly always wins.
    """
    count, beats, beaten = len(first), _share_below(second, first), _share_below(first, second)
    spread = max(_spread(beats - beaten), math.hypot(_spread(beats), _spread(beaten)))
    chance, variance = float(beats.mean()), spread**2 / count
    trials = chance * (1 - chance) / variance if variance > 0 else count
    weight = _t_quantile(count - 1, FALSE_ALARMS) ** 2 / trials
    centre = (chance + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * chance * (1 - chance) + weight**2 / 4) / (1 + weight)
    return Interval(chance, *np.clip([centre - margin, centre + margin], 0, 1).tolist())


def _paired_test(gaps: Floats, false_alarms: float) -> tuple[Interval, float]:
    """The mean gap, and the two-sided p-value that agrees with its interval; 1 unless that mean is above zero."""
    if not (count := len(gaps)):
        return UNKNOWN, 1.0
    mean, error = float(gaps.mean()), _spread(gaps) / math.sqrt(count)
    if mean <= 0 or count == 1:
        p_value = 1.0
    else:
        p_value = 2 * float(stdtr(count - 1, -_unstretched(mean / error, -_bend(gaps)))) if error else 0.0
    if _mostly_one_value(gaps):
        # That hides the spread, so they prove no more than so many heads in a row would.
        p_value = max(p_value, 2.0 ** (1 - int(np.count_nonzero(gaps))))
    return Interval.of(gaps, false_alarms), p_value


def _bend(samples: Floats) -> float:
    """The term for skew in Hall's transformation of t. It is 0 unless, by Cochran's rule, Student's t falls short."""
    offsets, count = samples - (mean := samples.mean()), len(samples)
    spread = math.sqrt(np.mean(offsets**2))
    skew = float(np.mean((offsets / spread) ** 3)) if spread > 1e-9 * abs(mean) else 0.0  # less is only rounding
    return skew / (6 * math.sqrt(count)) if abs(skew) > 2 and count < 25 * skew**2 else 0.0


def _stretched(t: float, bend: float) -> float:
    """The standard errors that stand for this much of Student's t. They are more on the side of a long tail."""
    return (1 - math.cbrt(1 - 6 * bend * (t + bend))) / (2 * bend) if bend > 0 else t


def _unstretched(errors: float, bend: float) -> float:
    return (1 - (1 - 2 * bend * errors) ** 3) / (6 * bend) - bend if bend > 0 else errors


def _mostly_one_value(samples: Floats) -> bool:
    return bool(2 * np.unique(samples, return_counts=True)[1].max() >= max(len(samples), 3))


def _share_below(others: Floats, merits: Floats) -> Floats:
    ordered = np.sort(others)
    return (ordered.searchsorted(merits, "left") + ordered.searchsorted(merits, "right")) / (2 * len(others))


def _spread(samples: Floats) -> float:
    return float(samples.std(ddof=1)) if len(samples) > 1 else math.nan


@lru_cache
def _t_quantile(freedom: int, false_alarms: float) -> float:
    return -float(stdtrit(freedom, false_alarms / 2))
