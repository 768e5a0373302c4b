"""Watching every `container[key] = number`. Which containers are tables of values is decided later."""

import contextlib
import math
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from tabrl.diagnosis.checking.record import WRITE, Key, Table, flat, pack_write
from tabrl.diagnosis.checking.watching.log import Log
from tabrl.diagnosis.checking.watching.plain import NUMBERS, cells, entries, fields, plain, shares_rows

type Keys = tuple[Any, ...]
type Path = tuple[Any, Keys, Any]  # Q[s][a] is (Q, (s,), a)

WRITES_PER_STEP = 4  # the budget for writes, as a multiple of that for steps
MOST_TABLES = 400  # from one line
MOST_SEARCHES = 8  # in a row that find no table for a line's rows
CONTAINERS = (dict, list, tuple)


@dataclass(eq=False)
class Held:
    """A container that has been written to."""

    number: int
    name: str
    dtype: str
    container: Any


class Tables:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.all: list[Held] = []
        self.by_identity: dict[int, Held] = {}
        self.keys: dict[Any, int] = {}

    def key_list(self) -> list[Key]:
        return [flat(plain(key)) for key in list(self.keys)]

    def snapshots(self, writes: Any, keys: list[Key]) -> list[Table]:
        def written(held: Held) -> Iterator[Key]:
            yield from (keys[key] for key in set(writes["key"][writes["table"] == held.number].tolist()))

        tables = []
        for held in list(self.all):
            values: dict[Key, float] = {}
            shared = False
            with contextlib.suppress(Exception):  # it may be any object, and may still be changing
                values.update(cells(held.container, written(held)))
                shared = shares_rows(held.container)
            tables.append(Table(held.name, held.dtype, values, shared))
        return tables


class Assignment:
    """Stands in one assignment: `Q[s][a] += x` runs as `assignment[Q, (s,), a] += x`."""

    def __init__(self, tables: Tables, place: int, name: str) -> None:
        self.tables, self.log, self.place, self.name = tables, tables.log, place, name
        self.most_bytes = tables.log.job.max_steps * WRITES_PER_STEP * WRITE.itemsize
        self.watching = True
        self.chained = False  # as in frame.loc[s][a], which may write to a copy of the row
        self.made = self.failed_searches = 0
        self.root: Any = None  # the last container that it wrote to
        self.held: Held | None = None  # the table that this is, or is a part of
        self.prefix: Keys = ()  # and its key there
        self.last_change: tuple[Keys, Any] | None = None
        self.rows: dict[int, tuple[Any, Any, Keys]] = {}  # by identity: the row, its table, and its key there

    def __getitem__(self, path: Path) -> Any:
        row, outer, key = path
        for part in outer:
            row = row[part]
        return row[key]

    def __setitem__(self, path: Path, value: Any) -> None:
        root, outer, key = path
        row, log = root, self.log
        for part in outer:
            row = row[part]
        if not (self.watching and log.n_steps and isinstance(value, NUMBERS)):
            row[key] = value
            return
        try:
            old = row.get(key, math.nan) if isinstance(row, dict) else row[key]
        except Exception:
            old = math.nan
        is_cell = isinstance(old, NUMBERS)
        if root is not self.root and is_cell:
            self._adopt(root, old, is_row=not outer and not isinstance(key, tuple))
            self.chained = len(outer) == 1 and _from_pandas(root)
        row[key] = value
        if self.held is None or not is_cell:
            return
        if self.chained and old != value and self[path] == old:
            self._write_back(root, outer, row)
        cell, keys = self.prefix + outer + (key,), self.tables.keys
        try:
            number = keys[cell]
        except KeyError:
            number = keys[cell] = len(keys)
        except TypeError:  # part of it is a list or an array
            number = keys.setdefault(plain(cell), len(keys))
        try:
            log.writes += pack_write(self.place, self.held.number, number, log.n_steps - 1, old, value)
        except struct.error:  # a whole number that no float can hold
            return
        if old != value:
            self.last_change = cell, value
        if len(log.writes) > self.most_bytes:
            log.stop("steps")

    def _write_back(self, frame: Any, outer: Keys, row: Any) -> None:
        problem = "Since pandas 3, two pairs of brackets write to a copy, so the table never changes."
        self.log.slip("old-api", self.place, problem, "Use one pair: `table.loc[row, column] = ...`.")
        frame[outer[0]] = row

    def _adopt(self, root: Any, old: Any, is_row: bool) -> None:
        """Work out which table this container is, or is a part of."""
        self.root = root
        container, self.prefix = self._whole(root, is_row)
        held = self.tables.by_identity.get(id(container))
        if held is None and self.held is not None and self._carries_on(container):
            held = self.held
            del self.tables.by_identity[id(held.container)]
            held.container = container
        elif held is None:
            self.made += 1
            if self.made > MOST_TABLES:
                self.watching, self.held = False, None
                return
            name = self._name_of(container) if self.prefix else self.name
            held = Held(len(self.tables.all), name, _dtype(root, old), container)
            self.tables.all.append(held)
        self.held = self.tables.by_identity[id(container)] = held

    def _carries_on(self, container: Any) -> bool:
        """Whether this is a copy of the last table, and not a fresh one."""
        if self.last_change is None:
            return True
        cell, value = self.last_change
        try:
            found = container.loc if hasattr(container, "iloc") else container
            for part in cell:
                found = found.get(part) if isinstance(found, dict) else found[part]
            return bool(found == value)
        except Exception:
            return False

    def _whole(self, root: Any, is_row: bool) -> tuple[Any, Keys]:
        """The table that this is a row or a view of, with its key there; or else itself."""
        if _from_pandas(root) and hasattr(root, "obj"):  # .loc, .at and the like
            return root.obj, ()
        if isinstance(root, np.ndarray) and isinstance(root.base, np.ndarray) and root.base.ndim > root.ndim:
            base = root.base
            if base.flags.c_contiguous and base.strides[-root.ndim :] == root.strides:
                index = np.unravel_index((root.ctypes.data - base.ctypes.data) // base.itemsize, base.shape)
                return base, index[: -root.ndim]
        if is_row and id(root) not in self.rows and self.failed_searches < MOST_SEARCHES:
            found = (self.held and self._index(self.held.container, root)) or any(
                self._index(container, root) for _, container in _in_reach()
            )
            self.failed_searches = 0 if found else self.failed_searches + 1
        return self.rows[id(root)][1:] if id(root) in self.rows else (root, ())

    def _index(self, container: Any, wanted: Any) -> bool:
        """Look for a row in a container, newest first, remembering the rows that are passed on the way."""
        passed: dict[int, tuple[Any, Any, Keys]] = {}
        for key, row in reversed(container.items()) if isinstance(container, dict) else entries(container):
            if isinstance(row, NUMBERS):
                break
            passed[id(row)] = row, container, (key,)
            if isinstance(row, list) and row and isinstance(row[0], list):
                passed |= {id(inner): (inner, container, (key, at)) for at, inner in enumerate(row)}
            if id(wanted) in passed:
                self.rows |= passed
                return True
        return False

    def _name_of(self, container: Any) -> str:
        return next((name for name, each in _in_reach(np.ndarray) if each is container), self.name)


def _from_pandas(thing: Any) -> bool:
    return type(thing).__module__.startswith("pandas")


def _dtype(root: Any, old: Any) -> str:
    """A list holds whatever it is given, even a NumPy integer; an array makes all values its own type."""
    while isinstance(root, CONTAINERS) and root:
        root = next(iter(root.values())) if isinstance(root, dict) else root[0]
    typed = isinstance(root, np.ndarray) or (_from_pandas(root) and isinstance(old, np.floating))
    return old.dtype.name if typed and isinstance(old, np.generic) else "float64"


def _in_reach(*other_kinds: type) -> Iterator[tuple[str, Any]]:
    """The containers that the running program can name: globals, its callers' locals, and attributes of either."""
    frame: Any = sys._getframe()
    while frame:
        if frame.f_globals.get("__package__") != __package__:
            for name, thing in [*frame.f_globals.items(), *frame.f_locals.items()]:
                if isinstance(thing, CONTAINERS + other_kinds):
                    yield name, thing
                elif not isinstance(thing, ModuleType) and not name.startswith("__"):
                    owned = [*fields(thing).items(), *vars(type(thing)).items()]
                    yield from ((f"{name}.{at}", it) for at, it in owned if isinstance(it, CONTAINERS + other_kinds))
        frame = frame.f_back
