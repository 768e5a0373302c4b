import numpy as np
import pytest

from tabrl.kernel import kernel
from tabrl.kernel.bounds import SlipError
from tabrl.kernel.rows import columns_of, count_at_least, highest, nth_at_least


@kernel
def search(row, columns, floor, n):
    return highest(row, columns), count_at_least(row, columns, floor), nth_at_least(row, columns, floor, n)


@pytest.mark.parametrize("length", [1, 3, 13, 16, 17, 33, 100])
def test_agrees_with_numpy(length):
    rng = np.random.default_rng(length)
    for _ in range(100):
        row, floor = rng.choice([-np.inf, *range(rng.integers(1, 50))], length), float(rng.integers(5))
        places = np.flatnonzero(row >= floor)
        for n, place in enumerate(places if len(places) else [length - 1]):
            assert search(row, columns_of(length), floor, n) == (row.max(), len(places), place)


@pytest.mark.parametrize("length", [3, 20])
def test_never_reads_past_a_row_that_is_too_short(length):
    with pytest.raises((SlipError, IndexError)):
        search(np.zeros(1), columns_of(length), 0.0, 0)
