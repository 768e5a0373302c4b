"""Opening the text files that users write."""

import glob
import os
from pathlib import Path

from tabrl.errors import InputError
from tabrl.files import PathLike

MAX_TEXT_BYTES = 200_000_000


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_BYTES + 1) if path.stat().st_size <= MAX_TEXT_BYTES else None
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeDecodeError:
        raise _not_text(path) from None
    if text is None or len(text) > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 10**6} MB for text. Use MDP.from_arrays.")
    if "\0" in text:
        raise _not_text(path)
    return text


def unreadable(path: PathLike, error: OSError) -> InputError:
    """Notepad may add ".txt" to a name, and Windows then hides it."""
    longer = [] if os.path.exists(path) else sorted(glob.glob(f"{glob.escape(os.fspath(path))}.*"))  # noqa: PTH110, PTH207
    way_out = f"Did you mean {longer[0]}?" if longer else "Check the path."
    return InputError(f"Cannot read {path}: {error.strerror}. {way_out}")


def _not_text(path: Path) -> InputError:
    return InputError(f'{path} is not UTF-8 text. Save it again with the encoding UTF-8; in Excel, as "CSV UTF-8".')
