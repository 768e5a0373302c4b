"""Numbers that remember the arithmetic that made them.

A rule that is run as plain Python on these writes out its own formula, with the real numbers in it.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabrl.kernel.bounds import OUT_OF_RANGE
from tabrl.words import number

SUM, PRODUCT, ATOM = range(3)  # how tightly an expression binds
LONGEST = 72  # characters; a longer expression is shown as its value

type Entry = tuple[str, int, int]  # table, state, action


@dataclass(frozen=True)
class Update:
    """One write to a table."""

    table: str  # "Q", "V", or the name of the rule's own
    state: int
    action: int
    old: float
    new: float
    arithmetic: str  # such as "+= 0.1 * (-1 + 0.9 * 0 - 0)"
    read: frozenset[Entry]  # the entries that the new value was made from


def _operation(apply: Callable[[float, float], float], sign: str, binding: int, flipped: bool = False) -> Any:
    def operate(self: Term, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return apply(*((other, float(self)) if flipped else (float(self), other)))
        if flipped and sign == "+" and type(other) is float and other == 0:  # the start of a running total
            return self
        left, right = (_term(other), self) if flipped else (self, _term(other))
        right_binding = binding + (sign in "-/")  # a - (b - c) needs its brackets, and a + (b - c) does not
        right_text = f"({right.text})" if right.text.startswith("-") else right.within(right_binding)
        text = f"{left.within(binding)} {sign} {right_text}"
        value = apply(np.float64(left), np.float64(right))
        return Term(value, text if len(text) <= LONGEST else "", binding, left.read | right.read)

    return operate


class Term(float):
    text: str
    binding: int
    read: frozenset[Entry]
    change = ""  # set if it was made by += or -=

    def __new__(cls, value: float, text: str = "", binding: int = ATOM, read: frozenset[Entry] = frozenset()) -> Term:
        term = super().__new__(cls, value)
        term.text, term.binding, term.read = text or shown(value), binding if text else ATOM, read
        return term

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    __add__, __radd__ = _operation(operator.add, "+", SUM), _operation(operator.add, "+", SUM, True)
    __sub__, __rsub__ = _operation(operator.sub, "-", SUM), _operation(operator.sub, "-", SUM, True)
    __mul__, __rmul__ = _operation(operator.mul, "*", PRODUCT), _operation(operator.mul, "*", PRODUCT, True)
    __truediv__ = _operation(operator.truediv, "/", PRODUCT)
    __rtruediv__ = _operation(operator.truediv, "/", PRODUCT, True)

    def __iadd__(self, other: Any) -> Any:  # type: ignore[misc]
        return _changed(self + other, "+=", other)

    def __isub__(self, other: Any) -> Any:  # type: ignore[misc]
        return _changed(self - other, "-=", other)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy's arithmetic on plain numbers is written out too. Its other functions see just the value."""
        name = {np.add: "add", np.subtract: "sub", np.multiply: "mul", np.divide: "truediv"}.get(ufunc)
        if name and not options and not any(isinstance(each, np.ndarray) and each.ndim for each in inputs):
            return getattr(operator, name)(*map(_term, inputs))
        return getattr(ufunc, method)(*(float(each) if isinstance(each, Term) else each for each in inputs), **options)


def _changed(result: Any, sign: str, amount: Any) -> Any:
    if isinstance(result, Term):
        result.change = f"{sign} {_term(amount).text}"
    return result


def _term(value: Any) -> Term:
    return value if isinstance(value, Term) else Term(float(value))


def shown(value: float) -> str:
    return "nan" if math.isnan(value) else number(float(value), 5)  # a dash would read as a minus


class Watched(np.ndarray):
    """A table, or a row of one, that gives out terms and notes what is written to it."""

    name: str | None = None  # None in an array that was computed from a watched one
    row: tuple[int, ...] = ()
    updates: list[Update]

    @classmethod
    def over(cls, table: Any, name: str, updates: list[Update], row: tuple[int, ...] = ()) -> Watched:
        watched: Watched = table.view(cls)
        watched.name, watched.updates, watched.row = name, updates, row
        return watched

    def __getitem__(self, index: Any) -> Any:
        value, place = self.view(np.ndarray)[index], self._place(index)
        if self.name is None or not place:
            return value
        if self.ndim == 3:  # a stack of tables, named Q1, Q2 and so on
            table = Watched.over(self.view(np.ndarray)[place[0]], f"{self.name}{place[0] + 1}", self.updates)
            return table[place[1:]] if place[1:] else table
        if len(place) == 1:
            return Watched.over(value, self.name, self.updates, place)
        return Term(value, read=frozenset({(self.name, place[0], place[1])}))

    def __setitem__(self, index: Any, value: Any) -> None:
        place = self._place(index)
        if self.name and len(place) == 3:
            self[place[0]][place[1:]] = value
        elif self.name and len(place) == 2 and self.ndim < 3:
            term, old = _term(value), float(self[index])
            arithmetic = term.change or f"= {term.text}"
            self.updates.append(Update(self.name, place[0], place[1], old, float(term), arithmetic, term.read))
        self.view(np.ndarray)[index] = value

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = array.view(np.ndarray)
        return plain[()] if plain.ndim == 0 else plain

    def _place(self, index: Any) -> tuple[int, ...]:
        parts = index if isinstance(index, tuple) else (index,)
        if not all(isinstance(part, int | np.integer) for part in parts):
            return ()
        if min(parts, default=0) < 0:  # as in compiled code
            raise IndexError(OUT_OF_RANGE)
        return (*self.row, *map(int, parts))
