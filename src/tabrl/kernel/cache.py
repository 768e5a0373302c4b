"""The disk cache for compiled kernels.

Numba's own cache does not notice an edit to a function in another file, and two processes that fill it at once can
swap entries. Here each entry is one file, written atomically and named by a hash of all the code that went into it.
"""

import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from tabrl.errors import InputError
from tabrl.files import replacing
from tabrl.kernel.fingerprint import fingerprint, reached

UNUSED_SECONDS = 30 * 24 * 3600


def cache_folder() -> Path:
    return Path(os.environ.get("TABRL_CACHE_DIR") or platformdirs.user_cache_path("tabrl"))


class DiskCache(NullCache):  # type: ignore[misc]
    """Stands in for a Numba dispatcher's cache. If the folder cannot be used, code is compiled afresh."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context)
        # Symbols are named after the function, and two kernels with one name would be linked as one.
        self.function.__qualname__ = path.stem
        try:
            saved = pickle.loads(path.read_bytes())
        except Exception:  # missing, damaged, or naming a module that is gone
            return None
        with suppress(OSError):
            path.touch()
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *saved)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # it holds addresses that mean nothing to another process
            return
        path = self._path(signature, compiled.target_context)
        with suppress(OSError, InputError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(dumps(compiled._reduce()))
            for entry in path.parent.glob("*.kernel"):
                if entry.stat().st_mtime < time.time() - UNUSED_SECONDS:
                    entry.unlink()

    def _path(self, signature: Any, context: Any) -> Path:
        code = (self.function, *_classes_in(signature))
        # Errors raised by compiled code name their file and line.
        places = [(c.co_filename, c.co_firstlineno, c.co_linetable) for c in reached(*code) if isinstance(c, CodeType)]
        key = fingerprint(code, places, str(signature), context.codegen().magic_tuple(), _toolchain())
        return cache_folder() / f"{self.function.__name__}_{key}.kernel"


def _classes_in(types: Any) -> Iterator[type]:
    """The named tuples among Numba types: their methods are compiled in."""
    for member in types:
        if isinstance(member, numba.types.BaseNamedTuple):
            yield member.instance_class
        if isinstance(member, numba.types.BaseTuple):
            yield from _classes_in(member)


@cache
def _toolchain() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return fingerprint(sources, sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
