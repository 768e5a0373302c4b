"""Numbers, counts, lists and commands as text, so that every face writes them alike."""

import ast
import math
import os
import shlex
import subprocess
from collections.abc import Iterable
from typing import Any


def number(value: float | None, digits: int = 4) -> str:
    """A measured figure, to so many significant digits, or a dash where there is none."""
    if value is None or math.isnan(value):
        return "-"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e12 else f"{value + 0:.{digits}g}"


def precise(value: float, padded: bool = False) -> str:
    """An exact figure, to six places. Padding keeps its last zeros, which lines up a column."""
    if value and not 0.001 <= abs(value) < 1e12:
        return f"{value:.3e}" if padded else number(value)
    text = f"{value + 0:,.6f}"
    return text if padded else text.rstrip("0").rstrip(".")


def many(count: int, noun: str) -> str:
    """As in "1 run" and "1,000 runs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object], joint: str = "and") -> str:
    """As in "S, F and G"."""
    texts = list(map(str, names))
    return f"{', '.join(texts[:-1])} {joint} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def quoted(arguments: Iterable[object]) -> str:
    """The arguments as a line to type into this machine's shell."""
    texts = list(map(str, arguments))
    return subprocess.list2cmdline(texts) if os.name == "nt" else shlex.join(texts)


def literal(text: str) -> Any:
    """8, 0.5, true or [(1, 1)] as the value that it spells; anything else as text."""
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except ValueError, SyntaxError, TypeError:
        return text


def keyword(typed: str) -> str:
    """An option's name as Python takes it: grade-every is grade_every, and lambda, which is reserved, is lam."""
    name = typed.strip().replace("-", "_")
    return "lam" if name == "lambda" else name
