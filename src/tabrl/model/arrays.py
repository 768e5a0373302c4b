"""Names for the kinds of array in use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Records = Any  # a record array: its fields are attributes, which no checker can follow


def hand_over(array: NDArray[Any]) -> NDArray[Any]:
    """Make an array read-only for good, so that a model can keep it without a copy."""
    array.flags.writeable = False
    if isinstance(array.base, np.ndarray):
        array.base.flags.writeable = False
    return array


def is_handed_over(array: NDArray[Any]) -> bool:
    owner = array if array.base is None else array.base
    return isinstance(owner, np.ndarray) and owner.flags.owndata and not owner.flags.writeable


def offsets(counts: Ints | Bools) -> Ints:
    """Where each of a series of runs begins, and where the last one ends."""
    first = np.zeros(counts.size + 1, np.int64)
    first[1:] = counts.ravel()
    return np.cumsum(first, out=first)


def owners(first: Ints) -> Ints:
    """For each item, the number of the run that it lies in. With a model's `first`, that is each outcome's pair."""
    return np.repeat(np.arange(len(first) - 1, dtype=np.int32), np.diff(first))
