"""The words that made a world, so that a command can be written to make it again."""

import ast
import os
from collections.abc import Mapping
from typing import Any, NamedTuple


class Source(NamedTuple):
    """The arguments of `tabrl.world`. Each option is a plain value, whose repr is its Python."""

    name: str
    options: dict[str, Any]

    @classmethod
    def of(cls, spec: Any, options: Mapping[str, Any]) -> Source | None:
        """None unless it can all be put in words. Options on a world that has a source add to it."""
        earlier: dict[str, Any]
        if isinstance(spec, str | os.PathLike):
            name, earlier = os.fspath(spec), {}
        elif isinstance(source := getattr(spec, "source", None), Source):
            name, earlier = source
        else:
            return None
        given = {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in options.items()}
        return cls.read(repr((name, earlier | given)))

    @classmethod
    def read(cls, text: str | None) -> Source | None:
        try:
            name, options = ast.literal_eval(text or "")
            return cls(str(name), dict(options)) if all(map(str.isidentifier, options)) else None
        except ValueError, SyntaxError, TypeError:
            return None

    def written(self) -> str:
        return repr(tuple(self))
