"""Small steps on arrays, which several parts need."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tabrl.diagnosis.checking.record import UNKNOWN, Array


def starts(values: Array) -> Array:
    """Whether each value differs from the one before it."""
    return np.r_[True, values[1:] != values[:-1]][: len(values)]  # type: ignore[no-any-return]


def in_order(numbers: Array) -> Array:
    """The stable order of numbers from 0 up. NumPy sorts the smaller types in linear time."""
    return np.argsort(numbers.astype(np.min_scalar_type(numbers.max(initial=0))), kind="stable")


def place_in_stretch(values: Array) -> Array:
    """0, 1, 2, ... along each stretch of equal values."""
    index = np.arange(len(values))
    return index - np.maximum.accumulate(np.where(starts(values), index, 0))


def times_before(values: Array) -> Array:
    """How often each value has come up already."""
    order = in_order(values)
    counts = np.empty(len(values), int)
    counts[order] = place_in_stretch(values[order])
    return counts


def usual(causes: Array, effects: Array, size: int) -> Array:
    """For each cause below `size`, its commonest effect. UNKNOWN, as an index or an unseen cause, gives UNKNOWN."""
    width = int(effects.max(initial=0)) + 1
    pairs, counts = np.unique((causes.astype(int) * width + effects)[causes != UNKNOWN], return_counts=True)
    pairs = pairs[np.argsort(counts, kind="stable")]
    mapping = np.full(size + 1, UNKNOWN)
    mapping[pairs // width] = pairs % width
    return mapping


def decides(causes: Array, effects: Array) -> float:
    """The share of effects that are the usual one for their cause."""
    known = causes != UNKNOWN
    if not known.any():
        return 0.0
    return float(np.mean((usual(causes, effects, int(causes.max()) + 1)[causes] == effects)[known]))


def spread(count: int, most: int) -> Array:
    """At most so many indices, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def smoothed(values: Array) -> Array:
    """A running median, which leaves a steady fall exactly as it is, and drops a stray."""
    return np.sort(sliding_window_view(np.pad(values, 2, mode="edge"), 5), axis=1)[:, 2]


def commonest(values: Array) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])
