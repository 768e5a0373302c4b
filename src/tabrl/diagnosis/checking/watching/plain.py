"""The program's objects as plain, unchanging data."""

import itertools
from collections.abc import Hashable, Iterable, Iterator, Mapping
from enum import Enum
from typing import Any

import numpy as np

from tabrl.diagnosis.checking.record import Array, Key, flat

NUMBERS = (float, int, np.floating, np.integer)
ATOMS = {int, float, str, bool, bytes, type(None)}
DEEPEST = 8
LARGE_ARRAY = 100_000


def plain(thing: Any, depth: int = 0) -> Hashable:
    if type(thing) in ATOMS:
        return thing  # type: ignore[no-any-return]
    if depth > DEEPEST:
        return type(thing).__name__
    if isinstance(thing, (np.ndarray, np.generic)):
        return plain(thing.tolist(), depth + 1)
    if isinstance(thing, (tuple, list)):
        return tuple([part if type(part) in ATOMS else plain(part, depth + 1) for part in thing])
    if isinstance(thing, Enum):
        return int(thing) if isinstance(thing, int) else thing.name
    if isinstance(thing, set | frozenset):
        return str(sorted(map(repr, thing)))
    parts = fields(thing)
    return plain(list(parts.values()), depth + 1) if parts else repr(thing)


def fields(thing: Any) -> Mapping[Any, Any]:
    if isinstance(thing, Mapping):
        return thing
    slots = {name: getattr(thing, name, None) for name in getattr(type(thing), "__slots__", ())}
    return getattr(thing, "__dict__", slots)


def entries(container: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(container, Mapping):
        return list(container.items())
    return enumerate(container) if isinstance(container, list | tuple) else ()


def shares_rows(table: Any) -> bool:
    """Whether one list, dict or array stands for all of its rows, or for all of those in its first part."""
    rows = [row for _, row in entries(table)]
    if not rows or not isinstance(rows[0], list | dict | np.ndarray):
        return False
    return (len(rows) > 2 and all(row is rows[0] for row in rows)) or shares_rows(rows[0])


def cells(container: Any, written: Iterable[Key], prefix: Key = ()) -> Iterator[tuple[Key, float]]:
    """Every number in a table, by key. Of a very large array, only the rows that were written to."""
    if isinstance(container, NUMBERS):
        yield prefix, float(container)
    elif isinstance(container, np.ndarray) and container.dtype.kind in "fiu":
        yield from _array_cells(container, written, prefix)
    elif hasattr(container, "iloc") and hasattr(container, "columns"):
        yield from cells(container.to_dict("index"), written, prefix)
    elif len(prefix) < 4 * DEEPEST:
        for key, part in entries(container):
            yield from cells(part, written, prefix + flat(plain(key)))


def _array_cells(array: Array, written: Iterable[Key], prefix: Key) -> Iterator[tuple[Key, float]]:
    if array.size <= LARGE_ARRAY:
        keys = itertools.product(*([atom] for atom in prefix), *map(range, array.shape))
        yield from zip(keys, array.ravel().tolist(), strict=True)
    elif array.shape[-1] < LARGE_ARRAY:
        rows: set[Any] = {key[len(prefix) : -1] for key in written if key[: len(prefix)] == prefix}
        for row in rows:
            yield from _array_cells(array[row], (), prefix + row)
