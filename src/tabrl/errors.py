"""The one error that users are meant to see."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message is one line that names the input, the place and the way out."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among those known, with the nearest one suggested."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1)
    guess = f' Did you mean "{nearest[0]}"?' if nearest else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    return InputError(f'Unknown {kind} "{name}".{guess} {choices}')
