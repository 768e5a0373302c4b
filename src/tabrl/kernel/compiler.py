"""The decorators that compile. What they decorate stays plain Python, which anyone can call and debug.

Compiled code allocates nothing and counts no references: it fills arrays that its caller owns.
"""

import inspect
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from numba.core.typing.templates import infer_getattr, make_overload_method_template
from numba.extending import overload, register_jitable

from tabrl.kernel.bounds import CheckingCompiler
from tabrl.kernel.cache import DiskCache
from tabrl.kernel.pipeline import HelperCompiler, KernelCompiler

OPTIONS = {"error_model": "numpy", "_nrt": False}
INLINED = {**OPTIONS, "forceinline": True, "no_cfunc_wrapper": True, "pipeline_class": HelperCompiler}
CHECKED = {**INLINED, "pipeline_class": CheckingCompiler}

# Compiled int() leaves an unsigned number unsigned, and one that meets a signed number becomes a float.
signed = cast("Callable[[Any], int]", np.int64)

_arities: dict[str, int] = {}
_compilable: set[object] = set()


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, pipeline_class=KernelCompiler, **OPTIONS)(function)
    dispatcher._cache = DiskCache(function)
    return cast("Function", dispatcher)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call a function, at no cost for the call."""
    return _register(function, INLINED)


def checked[Function: Callable[..., Any]](function: Function, **options: object) -> Function:
    """Like `inline`, for code that users write or call: an index out of range raises `SlipError`."""
    return _register(function, {**CHECKED, **options})


def pasted[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `inline`, but its body is pasted into each caller. Numba cannot return a tuple that holds a record."""
    return _register(function, {**INLINED, "inline": "always"})


def is_compilable(function: object) -> bool:
    return isinstance(function, FunctionType) and function in _compilable


def _register[Function: Callable[..., Any]](function: Function, options: Mapping[str, object]) -> Function:
    register_jitable(**options)(function)
    _compilable.add(function)
    return function


def methods[Class: type](cls: Class) -> Class:
    """Let kernels call the methods of a named tuple. Which class's method runs is settled when compiling.

    They are `checked`. Methods of one name, in any class, take the same number of arguments.
    Numba drops an empty tuple from a method call, so a class with nothing to hold has a `blank` field.
    """
    for name, member in vars(cls).items():
        if isinstance(member, FunctionType) and not name.startswith("_"):
            arity = member.__code__.co_argcount
            if name not in _arities:
                _register_method(name, inspect.signature(member))
            if _arities.setdefault(name, arity) != arity:
                raise TypeError(f"{cls.__name__}.{name} must take {_arities[name]} arguments, as its namesakes do.")
    return cls


def _register_method(name: str, signature: inspect.Signature) -> None:
    def find(self: Any, *arguments: Any) -> Any:
        return vars(self.instance_class).get(name)

    find.__signature__ = signature  # type: ignore[attr-defined]
    overload(find, jit_options=CHECKED, strict=False)(find)
    template = make_overload_method_template(numba.types.BaseNamedTuple, name, find, inline="never")
    resolve = template._resolve
    # Numba's overload_method would hide every field of this name, in anybody's named tuple.
    template._resolve = lambda self, owner, attr: None if attr in owner.fields else resolve(self, owner, attr)
    infer_getattr(template)
