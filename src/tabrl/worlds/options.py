"""Checking the names and kinds of a world's options."""

from collections.abc import Callable, Mapping
from typing import Any

from tabrl.errors import unknown
from tabrl.model.checks import flag, number
from tabrl.signatures import parameters_of

WORDS = {"true": True, "false": False, "none": None}
SHARED = ("gamma", "time_limit")


def defaults_of(maker: Callable[..., Any]) -> dict[str, Any]:
    named = [p for p in parameters_of(maker) if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return {p.name: None if p.default is p.empty else p.default for p in named}


def read_words(options: Mapping[str, Any]) -> dict[str, Any]:
    """Take "false" to mean False: as text it would count as true."""
    return {
        name: WORDS.get(value.lower(), value) if isinstance(value, str) else value for name, value in options.items()
    }


def check_options(owner: str, options: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if name not in defaults:
            raise unknown(f"option of {owner}", name, [*defaults, *SHARED])
        if isinstance(defaults[name], bool):
            flag(name, value)
        elif isinstance(defaults[name], float):
            number(name, value)
