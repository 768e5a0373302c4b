"""Checks on single values that users give. Each returns the value as a plain Python type."""

import math
from numbers import Real
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model.limits import MAX_TIME_LIMIT


def number(name: str, value: Any, least: float = -math.inf, most: float = math.inf, above: float = -math.inf) -> float:
    """A finite number. `above` is a lower bound that the value itself may not take."""
    if not (_is_number(value) and least <= value <= most and value > above):
        noun = "a finite number" if isinstance(value, float) and math.isinf(value) else "a number"
        raise InputError(f"{name} must be {noun}{_between(least, most, above)}, not {brief(value)}.")
    return float(value)


def whole(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> int:
    if not (_is_number(value) and least <= value <= most and value == int(value)):
        raise InputError(f"{name} must be a whole number{_between(least, most)}, not {brief(value)}.")
    return int(value)


def flag(name: str, value: Any) -> bool:
    if not (isinstance(value, Real | np.bool_) and value in (0, 1)):
        raise InputError(f"{name} must be True or False, not {brief(value)}.")
    return bool(value)


def discount(gamma: Any) -> float:
    return number("gamma", gamma, 0, 1)


def time_limit(steps: Any) -> int | None:
    return None if steps is None else whole("time_limit", steps, 1, MAX_TIME_LIMIT)


def brief(value: Any) -> str:
    """A user's value, short enough for a one-line message."""
    text = " ".join(repr(value.item() if isinstance(value, np.generic) else value).split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def _is_number(value: Any) -> bool:
    plain: Any = value.item() if isinstance(value, np.generic) else value
    return isinstance(value, Real) and not isinstance(value, bool) and abs(plain) < 1e300


def _between(least: float, most: float, above: float = -math.inf) -> str:
    if math.isfinite(least) and math.isfinite(most):
        return f" from {least:,} to {most:,}"
    bounds = {"above": above, "at least": least, "at most": most}
    limits = " and ".join(f"{words} {bound:,}" for words, bound in bounds.items() if math.isfinite(bound))
    return limits and f"{' of' if limits.startswith('at') else ''} {limits}"
