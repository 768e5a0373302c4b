"""Plain text maps, as people type them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model.checks import brief
from tabrl.worlds.grids.description import Grid, Tile, check_rows
from tabrl.worlds.reading import read_text

SEPARATORS = ",;|\"'[]"  # so that a map can be pasted from a spreadsheet or from Python
WIDE = ord("Ｓ") - ord("S")  # a Chinese keyboard can type each letter in a full-width form


def with_map(grid: Grid, source: Any) -> Grid:
    """The same rules on another map: a file, text with a line (or a "/") for each row, or a list of rows."""
    name, lines = _lines(source, grid.legend)
    return replace(grid, rows=parse_rows(name, enumerate(lines, 1), grid.legend))


def parse_rows(name: str, lines: Iterable[tuple[int, str]], legend: Mapping[str, Tile]) -> tuple[str, ...]:
    """Clean rows, from numbered lines. Blank lines, separators and the case or width of letters do not matter."""
    other_case = {letter.swapcase(): letter for letter in legend if len(letter.swapcase()) == 1}
    changes = {**other_case, **dict.fromkeys(SEPARATORS, " ")}
    changes |= {chr(ord(old) + WIDE): new for old, new in (changes | {x: x for x in legend}).items() if old.isascii()}
    tidy = str.maketrans({old: new for old, new in changes.items() if old not in legend})
    rows, empty_columns = {}, set()
    for number, line in lines:
        if groups := line.translate(tidy).split():
            where, row = f"{name}, line {number}", "".join(groups)
            empty_columns.add(_empty_cells(line, legend))
            if (1 < len(groups) < len(row) or len(empty_columns) > 1) and set(row) <= legend.keys():
                floor = next((letter for letter, tile in legend.items() if tile == Tile()), ".")
                raise InputError(f'{where}: a gap is not a cell. Give each row its own line, with "{floor}" for floor.')
            rows[where] = row
    if not rows:
        raise InputError(f"{name} is empty. A map has one line of letters for each row.")
    check_rows(rows, legend)
    return tuple(rows.values())


def _empty_cells(line: str, legend: Mapping[str, Tile]) -> tuple[int, ...]:
    """The columns that a row from a spreadsheet skips. Unless every row skips the same, its letters would shift."""
    mark = next((mark for mark in ",;\t" if mark in line.strip() and mark not in legend), None)
    cells = line.rstrip(f"{mark} ").split(mark) if mark else []
    return tuple(column for column, cell in enumerate(cells) if not cell.strip())


def _lines(source: Any, legend: Mapping[str, Tile]) -> tuple[str, list[str]]:
    if isinstance(source, str) and not os.path.isfile(source):  # noqa: PTH113, as Path's raises on a long name
        if "\n" in source:
            return "map", source.removeprefix("\ufeff").splitlines()
        if set(source.upper()) <= set("".join(legend).upper() + "/ "):
            return "map", [source] if "/" in legend else source.split("/")
    if isinstance(source, str | os.PathLike):
        return str(source), read_text(Path(source)).splitlines()
    try:
        return "map", [row if isinstance(row, str) else "".join(np.asarray(row, str).ravel()) for row in source]
    except TypeError, ValueError:
        raise InputError(f"map must be a file, text or a list of rows, not {brief(source)}.") from None
