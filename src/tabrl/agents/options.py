"""Checking the value of an option, whether it comes from Python or as text."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from tabrl.errors import InputError, unknown

Value = TypeVar("Value")

TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
LARGEST_COUNT = 10**15


@dataclass(frozen=True)
class Option:
    """What a parameter means and which values it allows: `n: Annotated[int, Option("...", at_least=1)] = 4`."""

    help: str = ""
    at_least: float | None = None
    above: float | None = None
    at_most: float | None = None

    def read(self, name: str, given: Any, kind: type[Value]) -> Value:
        """The given value as a bool, an int, a float or a member of an IntEnum."""
        if kind is bool or issubclass(kind, IntEnum):
            choices: dict[str, Any] = TRUTHS if kind is bool else {spelled(member): member for member in kind}  # type: ignore[attr-defined]
            word = spelled(given)
            if word not in choices:
                raise unknown(f"value for {name}", given, choices)
            return choices[word]  # type: ignore[no-any-return]
        try:
            number = math.nan if isinstance(given, bool) else float(given)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not self._allows(number) or (kind is int and not number.is_integer()):
            raise InputError(f"{name} must be {self._wanted(kind)}, not {given!r}.")
        if kind is int and abs(number) > LARGEST_COUNT:
            raise InputError(f"{name} is too large: {given}. Keep it within {LARGEST_COUNT:,}.")
        return kind(number)  # type: ignore[call-arg]

    def _allows(self, number: float) -> bool:
        return (
            math.isfinite(number)
            and (self.at_least is None or number >= self.at_least)
            and (self.above is None or number > self.above)
            and (self.at_most is None or number <= self.at_most)
        )

    def _wanted(self, kind: type) -> str:
        bounds = {"at least": self.at_least, "above": self.above, "at most": self.at_most}
        limits = " and ".join(f"{words} {bound:,}" for words, bound in bounds.items() if bound is not None)
        noun = "a whole number" if kind is int else "a number" if limits else "a finite number"
        return f"{noun}, {limits}" if limits else noun


def spelled(choice: object) -> str:
    """A choice as users type it: Trace.TRUE_ONLINE is "true-online"."""
    return (choice.name if isinstance(choice, IntEnum) else str(choice)).lower().replace("_", "-")
