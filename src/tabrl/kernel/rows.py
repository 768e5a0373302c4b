"""Searching a row of numbers.

`columns` comes from `columns_of(len(row))`. For a short row it is a tuple, so the loops unroll. They have no branches
and no bounds checks, so that in a long row the compiler can compare several entries at once.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tabrl.kernel.compiler import checked, inline

type Row = Any
SHORT = 12
BLOCK = 16


def columns_of(length: int) -> Any:
    return tuple(range(length)) if length <= SHORT else np.arange(length)


@inline
def highest(row: Row, columns: Sequence[int]) -> float:
    best: float = row[0]
    for column in range(1, _length(row, columns)):
        entry = _entry(row, column)
        best = entry if entry > best else best
    return best


@inline
def count_at_least(row: Row, columns: Sequence[int], floor: float) -> int:
    return _count(row, 0, _length(row, columns), floor)


@inline
def nth_at_least(row: Row, columns: Sequence[int], floor: float, n: int) -> int:
    """The column of the nth entry, from 0, that is `floor` or more; if there is none, the last column.

    It skips whole blocks. Within one it counts, as a processor could not predict a branch there.
    """
    last, start = _length(row, columns) - 1, 0
    while start + BLOCK <= last:
        in_block = _count(row, start, BLOCK, floor)
        if in_block > n:
            break
        start, n = start + BLOCK, n - in_block
    passed, chosen = 0, start
    for offset in range(min(BLOCK, last - start)):
        passed += _entry(row, start + offset) >= floor
        chosen += passed <= n
    return chosen


@checked
def _length(row: Row, columns: Sequence[int]) -> int:
    row[len(columns) - 1]  # the one bounds check
    return len(columns)


@inline
def _count(row: Row, start: int, length: int, floor: float) -> int:
    count = 0
    for offset in range(length):
        count += _entry(row, start + offset) >= floor
    return count


@inline
def _entry(row: Row, column: int) -> float:
    return row[np.uintp(column)]  # type: ignore[no-any-return]  # Numba would test a signed index for being negative
