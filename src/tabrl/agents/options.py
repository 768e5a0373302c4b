"""Checking the value of an option, whether it comes from Python or as text."""

import math
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from tabrl.errors import InputError, unknown
from tabrl.model import checks

TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
LARGEST_COUNT = 10**15


@dataclass(frozen=True)
class Option:
    """What a parameter means and which values it allows: `n: Annotated[int, Option("...", at_least=1)] = 4`."""

    help: str = ""
    at_least: float = -math.inf
    above: float = -math.inf
    at_most: float = math.inf

    def read[Value](self, name: str, given: Any, kind: type[Value]) -> Value:
        """The given value as a bool, an int, a float or a member of an IntEnum."""
        if kind is bool:
            return checks.flag(name, TRUTHS.get(spelled(given), given))  # type: ignore[return-value]
        if issubclass(kind, IntEnum):
            choices = {spelled(member): member for member in kind}
            if spelled(given) not in choices:
                raise unknown(f"value for {name}", given, choices)
            return choices[spelled(given)]
        value = _as_number(given)
        if kind is int and abs(checks.whole(name, value, self.at_least, self.at_most)) > LARGEST_COUNT:
            raise InputError(f"{name} is too large: {given}. Keep it within {LARGEST_COUNT:,}.")
        return kind(checks.number(name, value, self.at_least, self.at_most, self.above))  # type: ignore[call-arg]


def _as_number(given: Any) -> Any:
    """Text, or whatever else stands for a number, as that number. The rest is left for the checks to refuse."""
    if not isinstance(given, int | float):
        with suppress(TypeError, ValueError):
            number = float(given)
            return int(number) if number.is_integer() and abs(number) <= LARGEST_COUNT else number
    return given


def spelled(choice: object) -> str:
    """A choice as users type it: Trace.TRUE_ONLINE is "true-online"."""
    return (choice.name if isinstance(choice, IntEnum) else str(choice)).lower().replace("_", "-")
