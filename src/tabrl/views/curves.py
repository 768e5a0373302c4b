"""The numbers behind learning curves: moving averages, their bands, and a range that shows them well."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import stdtrit

from tabrl.errors import InputError
from tabrl.model.arrays import Floats, Ints

MOST_POINTS = 500
MOST_AVERAGES = 4_000_000  # runs times points; with very many runs the curve is smooth, and needs fewer points
BATCH = 250_000  # numbers summed at a time, since NumPy first copies them to double precision
ENOUGH_RUNS = 0.9  # the runs that get further than the rest are the quick ones, so their mean is no fair sample
MANY_RUNS = 10
WILD_START = 0.2  # the share of training that may fall off the chart
FAR_OFF = 15  # a curve that ends this many times further from zero than the references would flatten the others


def mean_interval(samples: ArrayLike, axis: int = 0) -> tuple[Floats, Floats, Floats]:
    """The mean, and the low and high ends of its 95% t interval. NaNs are left out; one sample has no interval."""
    numbers = np.asarray(samples, dtype=float)
    known = ~np.isnan(numbers)
    count = known.sum(axis)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        mean = numbers.sum(axis, where=known) / count
        squares = np.square(numbers - np.expand_dims(mean, axis)).sum(axis, where=known)
        margin = stdtrit(count - 1, 0.975) * np.sqrt(squares / (count - 1) / count)
        return mean, mean - margin, mean + margin


@dataclass(frozen=True, eq=False)
class Curve:
    """The mean across runs of each run's moving average, with its 95% band."""

    x: Floats
    mean: Floats
    low: Floats
    high: Floats
    runs: int
    fair: int  # how many of the points nearly all runs reached; the rest have no band

    @property
    def settled(self) -> Floats:
        """The means after the wild start, and before the few quickest runs are all that is left."""
        means = self.mean[int(WILD_START * len(self.x)) : max(self.fair, len(self.x) // 2 + 1)]
        return means[np.isfinite(means)]


@dataclass(frozen=True, eq=False)
class Chart:
    curves: dict[str, Curve]
    references: dict[str, float]
    window: int
    y_range: tuple[float, float]


def chart(
    curves: Mapping[str, ArrayLike],
    *,
    references: Mapping[str, float] | None = None,
    x: ArrayLike | None = None,
    window: int | None = None,
    whole: bool = False,
    points: int = MOST_POINTS,
) -> Chart:
    """Summarise each (runs, episodes) array in at most so many `points`. `x` places the episodes.

    NaN pads the runs that ended early. A wild start falls outside the range, unless that is to hold the `whole`.
    """
    arrays = {name: np.atleast_2d(np.asarray(array)) for name, array in curves.items()}
    if not arrays or any(array.ndim != 2 for array in arrays.values()):
        raise InputError("curves must give at least one name an array of shape (runs, episodes).")
    longest = max(array.shape[1] for array in arrays.values())
    places = np.arange(1.0, longest + 1) if x is None else np.asarray(x, dtype=float)
    if places.shape != (longest,):
        raise InputError(f"x has shape {places.shape}. Give one number for each of the {longest:,} episodes.")
    if window is None:
        window = max(1, longest // 50)
    if not isinstance(window, int | np.integer) or window < 1:
        raise InputError(f"window is {window}. Use a whole number of episodes, 1 or more.")
    lines = {name: summarise(array, places, window, points) for name, array in arrays.items()}
    levels = {name: float(level) for name, level in (references or {}).items() if math.isfinite(level)}
    return Chart(lines, levels, window, y_range(lines.values(), list(levels.values()), whole))


def summarise(array: Floats, x: Floats, window: int, most_points: int) -> Curve:
    runs, episodes = array.shape
    if not array.size:
        return Curve(x[:0], x[:0], x[:0], x[:0], runs, 0)
    points = min(episodes, most_points, max(50, MOST_AVERAGES // runs))
    ends = np.linspace(episodes, 1, points).round().astype(int)[::-1]
    averages = moving_averages(array, ends, window)
    reached = np.count_nonzero(~np.isnan(averages), axis=0)
    mean, low, high = (numbers[reached > 0] for numbers in mean_interval(averages))
    if runs >= MANY_RUNS:  # one disaster widens the band on both sides, even past the best that any run did
        seen = averages[:, reached > 0]
        low, high = np.maximum(low, np.nanmin(seen, axis=0)), np.minimum(high, np.nanmax(seen, axis=0))
    fair = int(np.count_nonzero(reached >= ENOUGH_RUNS * runs))
    low[fair:] = high[fair:] = np.nan
    return Curve(x[ends - 1][reached > 0], mean, low, high, runs, fair)


def moving_averages(array: Floats, ends: Ints, window: int) -> Floats:
    """Each run's mean over the `window` episodes up to each of `ends`, in one pass and with no copy of the array."""
    if window == 1:  # running totals would carry an infinite regret on to every later point
        return array.take(ends - 1, axis=1).astype(float)
    starts = np.maximum(ends - window, 0)
    edges = np.union1d(starts, ends)
    totals = np.zeros((len(array), len(edges)))
    batch = max(1, BATCH // array.shape[1])
    for first in range(0, len(array), batch):
        runs = slice(first, first + batch)
        totals[runs, 1:] = np.add.reduceat(array[runs], edges[:-1], axis=1, dtype=float)
    np.cumsum(totals, axis=1, out=totals)
    sums = totals.take(edges.searchsorted(ends), axis=1) - totals.take(edges.searchsorted(starts), axis=1)
    return np.asarray(sums / (ends - starts))


def y_range(curves: Iterable[Curve], references: list[float], whole: bool) -> tuple[float, float]:
    """Hold the references and where the curves settle, and as much of the climb as will not flatten those."""
    drawn = [curve for curve in curves if curve.settled.size]
    limit = FAR_OFF * max(map(abs, references), default=0.0) or math.inf
    drawn = [curve for curve in drawn if abs(curve.settled[-1]) <= limit] or drawn
    core = [*references]
    for curve in drawn:
        core += [*np.quantile(curve.settled, (0.1, 0.9)), curve.settled[-1]]
    low, high = min(core, default=0.0), max(core, default=0.0)
    room = 0.75 * max(high - low, abs(low), abs(high)) or 1.0
    shown = np.concatenate([[low, high], *(part for curve in drawn for part in (curve.mean, curve.low, curve.high))])
    shown = shown[np.isfinite(shown)] if whole else shown.clip(low - room, high + room)
    low, high = np.nanmin(shown), np.nanmax(shown)
    margin = 0.06 * (high - low or room)
    return float(low - margin), float(high + margin)
