"""Reading a pickle that holds only plain data and NumPy's arrays.

A pickle can call whatever it names. Here NumPy's few names get stand-ins, which only copy numbers out of bytes,
and any other name is refused.
"""

import io
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabrl.errors import InputError
from tabrl.model.checks import brief


class Kind:
    """Stands in for `numpy.dtype`."""

    def __init__(self, code: str, *_: Any) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "biuf":
            raise InputError("It holds an array of something other than numbers. Save the table as floats.")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class Array:
    """Stands in for `numpy.ndarray`, which is pickled empty and then filled."""

    def __init__(self, *_: Any) -> None:
        self.numbers = np.empty(0)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, kind, by_column, data = state
        self.numbers = _from_buffer(data, kind, shape, "F" if by_column else "C")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numbers, dtype, copy=copy)


def _from_buffer(data: bytes, kind: Kind, shape: tuple[int, ...], order: Any) -> NDArray[Any]:
    return np.frombuffer(data, kind.dtype).reshape(shape, order=order)


STAND_INS: dict[str, Callable[..., Any]] = {
    "numpy.dtype": Kind,
    "numpy.ndarray": Array,
    "numpy.core.multiarray._reconstruct": Array,
    "numpy.core.multiarray.scalar": lambda kind, data: _from_buffer(data, kind, (), "C").item(),
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _: text.encode("latin-1"),  # how old protocols write bytes
    "collections.defaultdict": lambda *_: {},
    "collections.OrderedDict": dict,
    **dict.fromkeys(["builtins.float", "builtins.int", "builtins.dict"], lambda: None),  # only named, by a defaultdict
}


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        named = f"{module}.{name}"
        if stand_in := STAND_INS.get(named.replace("numpy._core.", "numpy.core.")):
            # Through a function of its own, so that the pickle has nothing shared to alter.
            return lambda *arguments: stand_in(*arguments)
        raise InputError(
            f"This pickle asks for {brief(named)}, which could run code, so it was not read. "
            "Save the table with numpy.save, or as CSV or JSON."
        )


def unpickle(data: bytes) -> Any:
    return PlainUnpickler(io.BytesIO(data)).load()
