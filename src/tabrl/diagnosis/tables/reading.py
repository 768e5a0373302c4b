"""Opening the file that a table was saved in. Nothing in it is ever run."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tabrl.diagnosis.tables.pickles import unpickle
from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.checks import brief
from tabrl.training.runs import check_room
from tabrl.words import listed, literal
from tabrl.worlds import model_of
from tabrl.worlds.reading import read_text, unreadable

TABLE_NAMES = ("q", "qtable", "qvalues", "table")  # without case or underscores
GYMNASIUM_ID = re.compile(r"(tabrl/)?\w+-v\d+")  # other ways to name a world can import code
RESULT = sentinel("RESULT")  # what a reader gives for a file that `train` saved
LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class SavedTable:
    """A table, and whatever was saved beside it, as the Hugging Face course does."""

    content: Any
    beside: Mapping[str, Any] = frozendict()

    @classmethod
    def of(cls, content: Any) -> SavedTable:
        if isinstance(content, Mapping):
            for name, held in content.items():
                if isinstance(name, str) and re.sub("[_ -]", "", name.lower()) in TABLE_NAMES:
                    return cls(held, content)
        return cls(content)

    @property
    def gamma(self) -> Any:
        return self._setting("gamma")

    def world(self) -> MDP:
        """The world that the file says it is for."""
        name = self._setting("env_id")
        if name is None:
            raise InputError("A table does not say which world it is for. Add one, as in --world cliff.")
        if not (isinstance(name, str) and GYMNASIUM_ID.fullmatch(name)):
            raise InputError(f"Its env_id, {brief(name)}, is not a plain Gymnasium id. Name the world with --world.")
        options = {"map_name": "map_name", "is_slippery": "slippery", "time_limit": "max_steps"}
        given = {option: value for option, key in options.items() if (value := self._setting(key)) is not None}
        return model_of(name, **given)

    def _setting(self, name: str) -> Any:
        value = self.beside.get(name)
        return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def read(path: Path) -> SavedTable | None:
    """The table in a file, or None if the file is a result that `tabrl.load` opens."""
    reader = READERS.get(path.suffix.lower())
    try:
        with path.open("rb") as file:
            if file.read(len(LFS_POINTER)) == LFS_POINTER:
                raise InputError(
                    "It is only a Git LFS pointer to the table. Download the file itself, or run `git lfs pull`."
                )
        if reader is None:
            raise InputError(f"A table's file name ends in {listed(READERS, 'or')}. Save it as one of those.")
        content = reader(path)
    except InputError, MemoryError:
        raise
    except OSError as error:
        raise unreadable(path, error) from error
    except json.JSONDecodeError as error:
        raise InputError(f"Line {error.lineno} is not JSON: {error.msg}. Write the table with json.dump.") from error
    except Exception as error:  # a damaged pickle or archive can raise nearly anything
        raise InputError(f"It is damaged, or is not a {path.suffix} file. Save it again.") from error
    return None if content is RESULT else SavedTable.of(content)


def _arrays(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return loaded
            if "header" in loaded:
                return RESULT
            check_room(1, sum(member.file_size for member in loaded.zip.infolist()))
            arrays = dict(loaded)
    except ValueError as error:
        if "Object arrays" not in str(error):
            raise
        raise InputError(
            "It holds pickled objects, which could run code. Save an array of numbers, or JSON."
        ) from error
    if SavedTable.of(arrays).beside:
        return arrays
    tables = [name for name, array in arrays.items() if array.ndim > 1]
    if len(tables) != 1:
        raise InputError(f"It holds {brief(list(arrays))}. Name the table q, as in numpy.savez(file, q=table).")
    return {**arrays, "q": arrays[tables[0]]}


def _text(path: Path) -> Any:
    """The text of a sheet, or the lists or dict that `str(table)` wrote."""
    text = read_text(path)
    if not text.startswith(("[[", "{")):
        return text
    return literal(text.strip()) if "," in text else re.sub(r"(?<!\])\n|[\[\]]", " ", text)  # NumPy wraps its rows


READERS: dict[str, Callable[[Path], Any]] = {
    **dict.fromkeys([".npy", ".npz"], _arrays),
    **dict.fromkeys([".csv", ".tsv", ".txt"], _text),
    ".json": lambda path: json.loads(read_text(path)),
    **dict.fromkeys([".pkl", ".pickle", ".p"], lambda path: unpickle(path.read_bytes())),
}
