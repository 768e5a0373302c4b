"""Searching a row of numbers.

`columns` comes from `columns_of(len(row))`. For a short row it is a tuple, so the loops unroll. A long row is compared
a block of entries at a time, with instructions that Numba would not choose by itself.
"""

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from tabrl.kernel.compiler import CHECKED, signed

Row = Any
SHORT = 12
BLOCK = 8


def columns_of(length: int) -> Any:
    return tuple(range(length)) if length <= SHORT else np.arange(length)


def highest(row: Row, columns: Sequence[int]) -> float:
    best: float = row[0]
    for column in range(1, len(columns)):
        entry = row[column]
        best = entry if entry > best else best
    return best


def count_at_least(row: Row, columns: Sequence[int], floor: float) -> int:
    count = 0
    for column in range(len(columns)):
        count += row[column] >= floor
    return count


def nth_at_least(row: Row, columns: Sequence[int], floor: float, n: int) -> int:
    """The column of the nth entry, from 0, that is `floor` or more; if there is none, the last column.

    It counts, as a processor could not predict a branch here.
    """
    passed = chosen = 0
    for column in range(len(columns) - 1):
        passed += row[column] >= floor
        chosen += passed <= n
    return chosen


# The same three for a long row. Its last block may overlap the one before.

# [marks, n] is the place of the nth bit that is set in marks.
_NTH_BIT = np.argsort(~np.arange(2**BLOCK)[:, None] >> np.arange(BLOCK) & 1, kind="stable").astype(np.uint8)


def _highest_in_blocks(row: Row, columns: Sequence[int]) -> float:
    row[len(columns) - 1]  # the blocks are not checked, and this is
    return _highest_up_to(row, len(columns))  # type: ignore[no-any-return]


def _count_in_blocks(row: Row, columns: Sequence[int], floor: float) -> int:
    row[len(columns) - 1]
    last = len(columns) - BLOCK
    count: int = _count_bits(_marks(row, last, floor) >> (-last % BLOCK))
    for start in range(0, last, BLOCK):
        count += _count_bits(_marks(row, start, floor))
    return count


def _nth_in_blocks(row: Row, columns: Sequence[int], floor: float, n: int) -> int:
    row[len(columns) - 1]
    last, found, passed, before = len(columns) - BLOCK, 0, 0, 0
    for start in range(0, last, BLOCK):
        passed += _count_bits(_marks(row, start, floor))
        found, before = (start + BLOCK, passed) if passed <= n else (found, before)
    start = found if found < last else last
    marks = _marks(row, start, floor) >> (found - start)
    return found + signed(_NTH_BIT[marks, n - before]) if n - before < _count_bits(marks) else len(columns) - 1


def _compile_long_rows_with(plain: Any, in_blocks: Any) -> None:
    def choose(row: Any, columns: Any, *others: Any) -> Any:
        side_by_side = row.layout == "C" and row.dtype == types.float64
        return in_blocks if side_by_side and isinstance(columns, types.Array) else plain

    choose.__signature__ = inspect.signature(plain)  # type: ignore[attr-defined]
    overload(plain, jit_options=CHECKED, strict=False)(choose)


_compile_long_rows_with(highest, _highest_in_blocks)
_compile_long_rows_with(count_at_least, _count_in_blocks)
_compile_long_rows_with(nth_at_least, _nth_in_blocks)


@intrinsic  # type: ignore[untyped-decorator]
def _marks(typing_context: Any, row: Any, start: Any, floor: Any) -> Any:
    """A bit for each entry of a block, set if it is `floor` or more."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = _block(builder, context.make_array(row)(context, builder, arguments[0]).data, arguments[1])
        marks = builder.fcmp_ordered(">=", block, _repeated(builder, arguments[2]))
        return builder.zext(builder.bitcast(marks, ir.IntType(BLOCK)), cgutils.intp_t)

    return types.intp(row, types.intp, types.float64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(typing_context: Any, marks: Any) -> Any:
    return types.intp(types.intp), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic  # type: ignore[untyped-decorator]
def _highest_up_to(typing_context: Any, row: Any, length: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def higher(new: Any, old: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", new, old), new, old)

        data, zero = context.make_array(row)(context, builder, arguments[0]).data, cgutils.intp_t(0)
        last, first_entry = builder.sub(arguments[1], cgutils.intp_t(BLOCK)), _repeated(builder, builder.load(data))
        so_far = cgutils.alloca_once_value(builder, higher(_block(builder, data, last), first_entry))
        with cgutils.for_range_slice(builder, zero, last, cgutils.intp_t(BLOCK)) as (start, _):
            builder.store(higher(_block(builder, data, start), builder.load(so_far)), so_far)
        best = builder.load(so_far)
        for distance in (4, 2, 1):  # each entry meets the one this far from it, until all hold the highest
            partners = ir.VectorType(cgutils.int32_t, BLOCK)([place ^ distance for place in range(BLOCK)])
            best = higher(builder.shuffle_vector(best, best, partners), best)
        return builder.extract_element(best, zero)

    return types.float64(row, types.intp), generate


def _block(builder: Any, data: Any, start: Any) -> Any:
    address = builder.bitcast(builder.gep(data, [start]), ir.VectorType(ir.DoubleType(), BLOCK).as_pointer())
    return builder.load(address, align=8)


def _repeated(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, 1)(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, BLOCK)(None))
