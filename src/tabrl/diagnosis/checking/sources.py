"""Reading a script or a notebook as Python source."""

import ast
import json
import re
from importlib.util import decode_source
from pathlib import Path

from tabrl.errors import InputError

SUFFIXES = (".py", ".ipynb")
CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
RUNS_ITS_CELL = {"time", "capture", "prun"}
TIMED_LINE = re.compile(r"^([ \t]*)%time[ \t]+", re.M)
NOT_PYTHON = re.compile(r"^([ \t]*)(?:[%!?]|\w+ *= *[%!]|(?:pip|conda) install |[\w.]+\?+[ \t]*$).*", re.M)


def read_sources(path: Path) -> dict[str, str]:
    """The code to run, in order, under the names that a report gives it."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} is not a program. Give a .py file, a .ipynb file, or a folder of them.")
    try:
        if path.suffix.lower() == ".ipynb":
            return _cells(path)
        return {path.name: decode_source(path.read_bytes())}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from error
    except (UnicodeError, SyntaxError) as error:
        raise InputError(f"{path} is not UTF-8 text, so Python cannot run it. Save it again as UTF-8.") from error


def _cells(path: Path) -> dict[str, str]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a Jupyter notebook. Save it again from Jupyter.") from error
    return {f"{path.name}, code cell {number}": _without_magics(cell) for number, cell in enumerate(code, 1)}


def _without_magics(cell: str) -> str:
    """Line numbers are kept. Shell commands, such as `!pip install`, are not run."""
    if magic := CELL_MAGIC.match(cell):
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :] if magic[1] in RUNS_ITS_CELL else ""
    try:
        ast.parse(cell)
    except SyntaxError, ValueError:
        return NOT_PYTHON.sub(r"\1pass", TIMED_LINE.sub(r"\1", cell))
    return cell
