"""A hash of everything that decides what a function does: its code, and all the code and constants it reaches.

Results and sweep folders store these hashes, so the same function must give the same one in every release.
"""

import ast
import hashlib
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterator
from enum import EnumType
from functools import lru_cache
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

# What these hold changes only with their version.
LIBRARIES = {"numpy", "numba", "llvmlite", "scipy", *sys.stdlib_module_names}


def fingerprint(*things: object, skip: Callable[[object], bool] | None = None) -> str:
    digest = hashlib.sha256()
    for thing in reached(*things, skip=skip):
        digest.update(_describe(thing))
    return digest.hexdigest()[:32]


def source_fingerprint(function: Callable[..., Any], skip: Callable[[object], bool]) -> str:
    """Like `fingerprint`, but of source and not bytecode, so all versions of Python agree. Empty if there is none."""

    def is_leaf(thing: object) -> bool:
        return isinstance(thing, FunctionType) or skip(thing)

    parts = reached(function, skip=skip)
    own = [part for part in parts if isinstance(part, FunctionType) and not (skip(part) or is_library(part))]
    if not all(_source(each.__code__) for each in own):
        return ""
    hashes = (
        fingerprint(_source(each.__code__), _surroundings(each, sorted(names_in(each.__code__))), skip=is_leaf)
        for each in own
    )
    return fingerprint(sorted(hashes))


@lru_cache(maxsize=1024)
def _source(code: CodeType) -> str:
    """Without its comments and layout."""
    try:
        return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(code))))
    except OSError, SyntaxError:  # it was typed at a prompt, or is a lambda inside a longer statement
        return ""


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
    nested = (*names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return list(dict.fromkeys([*code.co_names, *nested]))


def home_of(thing: object) -> str:
    """The name of a module, or of the one that a thing was defined in."""
    return str(thing.__name__ if isinstance(thing, ModuleType) else getattr(thing, "__module__", None))


def is_library(thing: object) -> bool:
    return home_of(thing).partition(".")[0] in LIBRARIES


def is_tabrl(thing: object) -> bool:
    return home_of(thing).partition(".")[0] == "tabrl"


def _surroundings(function: FunctionType, names: list[str]) -> list[object]:
    """What a function takes from outside its code: defaults, enclosing variables, and the globals with these names."""
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    keywords = sorted((function.__kwdefaults__ or {}).items())
    return [function.__defaults__, *keywords, *cells, *_named(function.__globals__, names)]


def _parts(thing: Any) -> list[object]:
    if isinstance(thing, FunctionType) and not is_library(thing):
        return [thing.__code__, *_surroundings(thing, names_in(thing.__code__))]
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
    return [thing.py_func] if is_jitted(thing) else []


def _named(namespace: dict[str, Any], names: list[str], within: tuple[ModuleType, ...] = ()) -> Iterator[object]:
    for name in names:
        if name in namespace:
            if isinstance(unread := namespace[name], LazyImportType):
                namespace[name] = unread.resolve()  # as Python would on first use, which compiled code never makes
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
