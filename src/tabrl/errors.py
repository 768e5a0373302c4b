"""The one error that users are meant to see."""

import difflib
import traceback
from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message is one line that names the input, the place and the way out."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among those known, with the nearest one suggested."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1)
    guess = f' Did you mean "{nearest[0]}"?' if nearest else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    return InputError(f'Unknown {kind} "{name}".{guess} {choices}')


def located(error: Exception, path: Path) -> str:
    """An exception from a user's file in one line, with the last line of that file that it passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == path]
    place = f"{path.name}, line {lines[-1]}" if lines else path.name
    return f"{place}: {type(error).__name__}: {error}"
