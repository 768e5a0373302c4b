"""Checks on single values that users give. Each returns the value as a plain Python type."""

import math
from numbers import Real
from typing import Any

import numpy as np

from tabrl.errors import InputError


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    if not (_is_number(value) and least <= value <= most):
        raise InputError(f"{name} must be a number{_between(least, most)}, not {brief(value)}.")
    return float(value)


def whole(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> int:
    if not (_is_number(value) and least <= value <= most and value == int(value)):
        raise InputError(f"{name} must be a whole number{_between(least, most)}, not {brief(value)}.")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not (isinstance(value, Real | np.bool_) and value in (0, 1)):
        raise InputError(f"{name} must be True or False, not {brief(value)}.")
    return bool(value)


def brief(value: Any) -> str:
    """A user's value, short enough for a one-line message."""
    text = " ".join(repr(value.item() if isinstance(value, np.generic) else value).split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def _is_number(value: Any) -> bool:
    plain: Any = value.item() if isinstance(value, np.generic) else value
    return isinstance(value, Real) and not isinstance(value, bool) and abs(plain) < 1e300


def _between(least: float, most: float) -> str:
    if most < math.inf:
        return f" from {least:,} to {most:,}"
    return f" of at least {least:,}" if least > -math.inf else ""
