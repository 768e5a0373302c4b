"""A hash of everything that decides what a function does: its code, and all the code and constants it reaches."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# What these hold changes only with their version.
LIBRARIES = {"numpy", "numba", "llvmlite", "scipy", *sys.stdlib_module_names}


def fingerprint(*things: object, skip: Callable[[object], bool] | None = None) -> str:
    digest = hashlib.sha256()
    for thing in reached(*things, skip=skip):
        digest.update(_describe(thing))
    return digest.hexdigest()[:32]


def reached(*things: object, skip: Callable[[object], bool] | None = None) -> Iterator[object]:
    """The things given, and every function, class, code object and constant that they refer to.

    What is inside those that `skip` picks is left out.
    """
    waiting, seen = list(things), dict[int, int]()
    while waiting:
        thing = waiting.pop()
        if isinstance(thing, FunctionType | type):
            if id(thing) in seen:
                yield seen[id(thing)]
                continue
            seen[id(thing)] = len(seen)
        yield thing
        if not (skip and skip(thing)):
            waiting.extend(_parts(thing))


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that code mentions, in nested functions too."""
    nested = (name for constant in code.co_consts if isinstance(constant, CodeType) for name in names_in(constant))
    return list(dict.fromkeys([*code.co_names, *nested]))


def is_library(thing: object) -> bool:
    home = thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None)
    return str(home).partition(".")[0] in LIBRARIES


def _parts(thing: Any) -> list[object]:
    if isinstance(thing, FunctionType) and not is_library(thing):
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        return [thing.__code__, thing.__defaults__, *cells, *_named(thing.__globals__, names_in(thing.__code__))]
    if isinstance(thing, EnumType):
        return [(name, member.value) for name, member in thing.__members__.items()]  # type: ignore[var-annotated]
    if isinstance(thing, type) and not is_library(thing):
        members = vars(thing).items()
        return [
            getattr(thing, "_fields", ()),
            *(m for name, m in members if isinstance(m, FunctionType) and name[0] != "_"),
        ]
    if isinstance(thing, CodeType):
        return [thing.co_names, thing.co_consts]
    if isinstance(thing, tuple | list):
        return list(thing)
    if isinstance(thing, frozenset):
        return sorted(thing, key=repr)
    if hasattr(type(thing), "get_call_template"):  # a function that is already under numba.njit
        return [thing.py_func]
    return []


def _named(namespace: dict[str, Any], names: list[str], within: tuple[ModuleType, ...] = ()) -> Iterator[object]:
    for name in names:
        if name in namespace:
            yield (value := namespace[name])
            if isinstance(value, ModuleType) and not is_library(value) and value not in within:
                yield from _named(vars(value), names, (*within, value))


def _describe(thing: object) -> bytes:
    if isinstance(thing, CodeType):
        return thing.co_code
    if isinstance(thing, np.ndarray):
        return f"{thing.dtype}{thing.shape}".encode() + thing.tobytes()
    if isinstance(thing, tuple | list | frozenset):
        return f"{len(thing)} items{' '.join(getattr(thing, '_fields', ()))}".encode()
    if isinstance(thing, int | float | complex | str | bytes | np.generic | np.dtype | slice | range | None):
        return repr(thing).encode()
    return str(getattr(thing, "__name__", type(thing).__name__)).encode()
