"""How α, ε or the temperature changes during training, and how that is written as text."""

import math
import re
from typing import NamedTuple

from tabrl.agents.options import Option
from tabrl.errors import InputError
from tabrl.kernel import methods

DECAY = re.compile(r"(linear|exponential):([^:]+):([^:]+)(?::([^:]+?)(steps)?)?")
BY_COUNT = re.compile(r"1/n(?:\^(.+))?")
SPAN = Option(at_least=1)
POWER = Option(above=0, at_most=1)


@methods
class Schedule(NamedTuple):
    """A number that goes from `start` to `end` over `span` episodes (or steps), and then stays."""

    start: float
    end: float
    span: int = 0
    exponential: bool = False
    counts_steps: bool = False

    def value_at(self, episodes: int, steps: int) -> float:
        time = steps if self.counts_steps else episodes
        if time >= self.span:
            return self.end
        if self.exponential:
            return self.start * math.pow(self.end / self.start, time / self.span)
        return self.start + (self.end - self.start) * (time / self.span)


def linear(start: float, end: float, *, episodes: int | None = None, steps: int | None = None) -> str:
    """A straight decay for `alpha`, `epsilon` or `temperature`: over all of training, unless a span is given."""
    return _written("linear", start, end, episodes, steps)


def exponential(start: float, end: float, *, episodes: int | None = None, steps: int | None = None) -> str:
    """Like `linear`, but falling by the same factor each time."""
    return _written("exponential", start, end, episodes, steps)


def _written(shape: str, start: float, end: float, episodes: int | None, steps: int | None) -> str:
    if episodes is not None and steps is not None:
        raise InputError("A decay lasts for a number of episodes or of steps. Give one of the two.")
    span = f":{episodes}" if episodes is not None else f":{steps}steps" if steps is not None else ""
    return f"{shape}:{start}:{end}{span}"


def settle(name: str, given: object, allowed: Option, episodes: int | None, steps: int | None) -> float | str:
    """Check a number or a schedule, and give its standard form, in which a decay states its span."""
    text = given.replace(" ", "").lower() if isinstance(given, str) else ""
    if name == "alpha" and (match := BY_COUNT.fullmatch(text)):
        power = POWER.read("The power in alpha", match[1] or 1, float)
        return "1/n" if power == 1 else f"1/n^{power}"
    if match := DECAY.fullmatch(text):
        start, end = (allowed.read(name, value, float) for value in match.group(2, 3))
        if match[1] == "exponential" and 0 in (start, end):
            raise InputError(f"{name} cannot reach 0 exponentially. Use a small number such as 0.001, or linear.")
        if match[4]:
            span = SPAN.read(f"The span of {name}", match[4], int)
            episodes, steps = (None, span) if match[5] else (span, None)
        return _written(match[1], start, end, episodes, steps)
    if re.search("[:/]|linear|exp", text):
        forms = "linear:1:0.01, exponential:1:0.01:500 (over 500 episodes)" + (" or 1/n" if name == "alpha" else "")
        raise InputError(f'{name} "{given}" is not a schedule. Write a number, or {forms}.')
    return allowed.read(name, given, float)


def schedule(settled: float | str | None) -> Schedule:
    """The schedule for a settled value. What is unused, or goes by count, is a constant that nothing reads."""
    if isinstance(settled, str) and (match := DECAY.fullmatch(settled)):
        return Schedule(float(match[2]), float(match[3]), int(match[4]), match[1] == "exponential", bool(match[5]))
    constant = settled if isinstance(settled, float) else 0.0
    return Schedule(constant, constant)


def count_power(settled: float | str | None) -> float | None:
    """The p of α = 1/n^p, if α goes by count."""
    match = BY_COUNT.fullmatch(str(settled))
    return float(match[1] or 1) if match else None
