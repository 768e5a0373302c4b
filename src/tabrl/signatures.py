"""Reading the arguments of users' functions."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """An annotation that cannot be read, as when its type was never imported, is left as a `ForwardRef`."""
    return list(inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.values())
