"""Printing: answers go to standard output, and everything else to standard error."""

import codecs
import io
import json
import math
import sys
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
lazy from matplotlib.figure import Figure

lazy from tabrl.views import save_figure

PLAIN = {"±": "+-", "·": ".", "√": "sqrt", "Σ": "sum", "λ": "lambda", "×": "*", "→": "->"}


def answer(shown: Any, as_json: bool, data: Any = None) -> None:
    """Print something that Rich can show, or as JSON its `to_dict()`, unless other `data` is given."""
    if as_json:
        print(json.dumps(_strict(shown.to_dict() if data is None else data), allow_nan=False))
    else:
        Console(markup=False, highlight=False, emoji=False).print(shown, crop=False)  # a command must stay whole


def say(line: str) -> None:
    print(line, file=sys.stderr)


def save_plot(shown: Any, path: Path, **style: Any) -> None:
    """Draw on a figure of its own, which needs no display."""
    save_figure(shown.plot(figure=Figure(), **style), path)
    say(f"Drew {path}")


class Exports(NamedTuple):
    """The files that were asked for from a result of training."""

    plot: Path | None
    csv: Path | None
    smooth: int | None = None
    maps: bool = True

    def write(self, result: Any) -> None:
        if self.csv:
            result.to_csv(self.csv)
            say(f"Wrote {self.csv}")
        if self.plot:
            save_plot(result, self.plot, smooth=self.smooth, maps=self.maps)


def use_safe_streams() -> None:
    """Where a terminal cannot print α, print "alpha"."""
    codecs.register_error("tabrl.spell", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="tabrl.spell")


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    name = unicodedata.name(character, "")
    return PLAIN.get(character, name.split()[-1].lower() if name.startswith("GREEK") else "?"), error.start + 1


def _strict(value: Any) -> Any:
    """Plain data, with None for each number that is not finite."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(each) for each in value]
    return _strict(value.tolist()) if hasattr(value, "tolist") else value
