"""Tables in text: from a spreadsheet, pandas or `numpy.savetxt`."""

import csv
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from tabrl.diagnosis.tables.keys import action_called
from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.checks import brief

SEPARATORS = "\t;,"


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_sheet(text: str, world: MDP) -> Any:
    """A list of rows, or a dict of them if some columns say which state each is for."""
    header, rows = _split(text, world)
    width, actions = len(rows[0].cells), world.n_actions
    for row in rows:
        if len(row.cells) != width:
            raise InputError(f"Line {row.line} has {len(row.cells)} cells, and line {rows[0].line} has {width}.")
    titles = [title.lower() for title in header]
    if "action" in titles[1:-1] and not _action_columns(header, world):  # a line for each state and action
        key, values = titles.index("action") + 1, [width - 1]
    elif width >= actions:
        values = _action_columns(header, world) or list(range(width - actions, width))
        key = min(values)
    else:
        raise InputError(f"It has {width} columns, but {world.name} needs one for each of its {actions} actions.")
    numbers = [[_number(row, column) for column in values] for row in rows]
    if key == 0:
        if titles[:1] == ["state"] or [found[0] for found in numbers] == list(range(max(len(rows), 3))):
            raise InputError(
                f"Its first column is the state, which leaves {width - 1} for the {actions} actions of {world.name}."
            )
        return numbers
    first = 1 if key > 1 and titles and titles[0] in ("", "unnamed: 0") else 0  # pandas' own row numbers
    table: dict[str, Any] = {}
    for row, found in zip(rows, numbers, strict=True):
        name = ", ".join(row.cells[first:key])
        if name in table:
            raise InputError(f"Line {row.line} repeats {brief(name)}. Is this a table for {world.name}?")
        table[name] = found if len(found) == actions else found[0]
    return table


def _split(text: str, world: MDP) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows of numbers. Titles above them are passed over."""
    rows = _rows(text)
    begins = next((at for at, row in enumerate(rows) if _holds_numbers(row.cells, world)), None)
    if begins is None:
        raise InputError("It has no rows of numbers. A table has a row for each state and a column for each action.")
    counted = [str(action) for action in range(world.n_actions)]
    first = rows[begins].cells
    # pandas heads columns 0, 1, 2..., which could also be a row of values.
    if begins == 0 and first[-len(counted) :] == counted and len(rows) > 1:
        labelled = len(first) > len(counted) and not first[0][:1].isdigit() and not first[0].startswith("(")
        begins += labelled or len(rows) == world.n_states + 1
    header = rows[begins - 1].cells if begins else []
    body = [row for row in rows[begins:] if row.cells != header or header[-len(counted) :] == counted]
    return (header if len(header) == len(body[0].cells) else []), body


def _rows(text: str) -> list[Row]:
    lines = text.splitlines()
    middle = next((line for line in lines[len(lines) // 2 :] if line.strip()), "")
    unquoted = re.sub(r'"[^"]*"|\([^)]*\)', "", middle).strip()
    separator = next((mark for mark in SEPARATORS if mark in unquoted), " ")
    reader = csv.reader((line.lstrip("#").strip(" ") for line in lines), delimiter=separator, skipinitialspace=True)
    rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader if "".join(cells).strip()]
    while rows and all(row.cells[-1] == "" for row in rows):
        rows = [Row(row.line, row.cells[:-1]) for row in rows]
    return rows


def _holds_numbers(cells: Sequence[str], world: MDP) -> bool:
    numeric = sum(_parsed(cell) is not None for cell in cells if cell)
    return numeric >= min(world.n_actions, max(1, len(cells) - 2)) and len(cells) >= min(world.n_actions, 2)


def _action_columns(header: Sequence[str], world: MDP) -> list[int]:
    """Where each action's column is, if the header names them all."""
    named = {action_called(title, world): column for column, title in enumerate(header)}
    columns = [named[action] for action in range(world.n_actions) if action in named]
    return columns if len(columns) == world.n_actions else []


def _number(row: Row, column: int) -> float:
    value = _parsed(row.cells[column]) if row.cells[column] else math.nan
    if value is None:
        raise InputError(f"Line {row.line}, column {column + 1}: {brief(row.cells[column])} is not a number.")
    return value


def _parsed(cell: str) -> float | None:
    try:
        return float(cell.replace("−", "-").replace(",", "."))
    except ValueError:
        return None
