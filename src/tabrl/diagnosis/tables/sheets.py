"""Tables in text: from a spreadsheet, pandas or `numpy.savetxt`.

There may be a row for each state, a row for each action, or a line for each pair of them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from tabrl.diagnosis.tables.keys import Keys, action_called, state_axes
from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.model.checks import brief
from tabrl.worlds.cells import delimiter_of, parse_number, read_rows

EMPTY = -np.finfo(float).max  # an empty cell, which NaN would confuse with a value that blew up
STATE_TITLES = ("state", "s", "状态")
ACTION_TITLES = ("action", "a", "动作")
VALUE_TITLE = re.compile(r"q([\W_].*|table)?|q?value")
ROW_NUMBERS = ("", "unnamed: 0")  # how pandas heads its own

type Cells = tuple[str, ...]


@dataclass(frozen=True)
class Sheet:
    titles: Cells  # in lower case; none if there is no header
    rows: Sequence[Cells]
    places: Sequence[str]  # of the rows, as in "Line 3"

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def names(self, columns: Sequence[int]) -> list[str]:
        return [", ".join([row[column] for column in columns]) for row in self.rows]

    def numbers(self, columns: Sequence[int]) -> Floats:
        numbers = np.empty((len(self.rows), len(columns)))
        for at, column in enumerate(columns):
            found = [_number(row[column]) if row[column] else EMPTY for row in self.rows]
            if None in found:
                bad = found.index(None)
                raise InputError(
                    f"{self.places[bad]}, cell {column + 1}: {brief(self.rows[bad][column])} is not a number."
                )
            numbers[:, at] = found
        return numbers


def read_sheet(text: str, world: MDP) -> Floats:
    """The numbers by state and action or, if no column says which state a row is for, as they stand."""
    sheet, actions = _sheet(text, world), world.n_actions
    values = _action_columns(sheet.titles, world)
    if not values and (by_pair := _pair_columns(sheet, world)):
        return _by_pair(sheet, *by_pair, world)
    if sheet.width < actions:
        raise InputError(f"It has {sheet.width} columns, but {world.name} needs one for each of its {actions} actions.")
    values = values or list(range(sheet.width - actions, sheet.width))
    numbers = sheet.numbers(values)
    if (columns := _state_columns(sheet.titles, min(values))) and columns[0] not in values:
        names, keys, q = sheet.names(columns), Keys(world), np.zeros(world.legal.shape)
        q[_each_once(sheet, [keys.state(name) for name in names], columns, world)] = numbers
        return q
    counts_up = len(numbers) >= 3 and np.array_equal(numbers[:, 0], np.arange(len(numbers)))
    if counts_up or (sheet.titles and sheet.titles[0] == "state"):
        raise InputError(
            f"Its first column is the state, which leaves {sheet.width - 1} for the {actions} actions of {world.name}."
        )
    return numbers


def _sheet(text: str, world: MDP) -> Sheet:
    """Titles above the table, and repeats of its header, are passed over."""
    text = re.sub(r"(?m)^#+ *| +(?=\r?$)", "", text)  # savetxt marks its header with #
    found = {line: tuple(map(str.strip, row)) for line, row in read_rows(text, delimiter_of(text))}
    rows, places = list(found.values()), [f"Line {line}" for line in found]
    while rows and not any(row[-1] for row in rows):
        rows = [row[:-1] or ("",) for row in rows]
    if turned := _turned(rows, world):
        rows, places = turned, [f"Column {at + 1}" for at in range(len(turned))]
    begins = _first_row(rows, world)
    header, width = rows[begins - 1] if begins else (), len(rows[begins])
    could_be_a_row = _counts_actions(header, world)
    kept = [at for at in range(begins, len(rows)) if could_be_a_row or rows[at] != header]
    for at in kept:
        if len(rows[at]) != width:
            raise InputError(f"{places[at]} has {len(rows[at])} cells, and {places[begins].lower()} has {width}.")
    sheet = Sheet((), [rows[at] for at in kept], [places[at] for at in kept])
    return replace(sheet, titles=tuple(map(str.lower, header))) if len(header) == width else sheet


def _turned(rows: Sequence[Cells], world: MDP) -> list[Cells]:
    """The columns of a table that has a row for each action; nothing for any other."""
    (states, actions), axes = world.legal.shape, len(state_axes(world))
    table = [row for row in rows if len(row) == len(rows[-1]) and any(row[1:])]
    headers = len(table) - actions
    if not 0 <= headers <= axes or any(_action_columns(row, world) and _has_words(row[1:]) for row in table[:1]):
        return []
    labels, width = tuple(row[0] for row in table[headers:]), len(table[0])
    named = _has_words(labels) and _action_columns(labels, world) and width > 2
    fits = width - (headers > 0) == states != len(table)
    too_wide = width > 1 + axes + actions  # to be a row number, a state and its values
    return list(zip(*table, strict=True)) if named or fits or too_wide else []


def _first_row(rows: Sequence[Cells], world: MDP) -> int:
    begins = next((at for at, row in enumerate(rows) if _holds_values(row, world)), None)
    if begins is None:
        raise InputError("It has no rows of numbers. A table has a row for each state and a column for each action.")
    return begins + (begins + 1 < len(rows) and _is_counted_header(rows[begins], len(rows) - begins - 1, world))


def _is_counted_header(row: Cells, rows_below: int, world: MDP) -> bool:
    """pandas heads columns 0, 1, 2..., which could also be a row of values."""
    if row[-1] == "0" and not any(row[:-1]) and len(row) != world.n_actions:  # a Series
        return True
    labelled = len(row) > world.n_actions and not re.match(r"[\d(]", row[0])
    return _counts_actions(row, world) and (labelled or rows_below == world.n_states)


def _holds_values(row: Cells, world: MDP) -> bool:
    """Unlike a title or a header, it is mostly numbers, or else a state's row with empty cells."""
    if len(row) < min(world.n_actions, 2):
        return False
    if sum(_number(cell) is not None for cell in row) >= min(world.n_actions, max(1, len(row) - 2)):
        return True
    return not _has_words(row[1:]) and (not _has_words(row[:1]) or Keys(world).is_state(row[0]))


def _counts_actions(row: Cells, world: MDP) -> bool:
    return row[-world.n_actions :] == tuple(map(str, range(world.n_actions)))


def _action_columns(titles: Cells, world: MDP) -> list[int]:
    """Where each action's column is, if the titles name them all. The fullest name wins, as "south" over "s"."""
    named = {action_called(titles[at], world): at for at in sorted(range(len(titles)), key=lambda at: len(titles[at]))}
    columns = [named[action] for action in range(world.n_actions) if action in named]
    return columns if len(columns) == world.n_actions else []


def _state_columns(titles: Cells, before: int) -> list[int]:
    """Those before the values or the action, less pandas' row numbers; or else the one that is headed "state"."""
    if titles and titles[0] in ROW_NUMBERS and before > 1 and titles[1]:
        return list(range(1, before))
    later = [at for at, title in enumerate(titles) if title == "state" and at >= before]
    return later[:1] or list(range(before))


def _pair_columns(sheet: Sheet, world: MDP) -> tuple[list[int], int] | None:
    """If there is a line for each state and action: the columns that name them, and the one with their value."""
    titles, last = sheet.titles, sheet.width - 1
    for at, title in enumerate(titles):
        if title in ACTION_TITLES and (title == "action" or titles[at - 1] in STATE_TITLES):
            value = next((column for column, each in enumerate(titles) if VALUE_TITLE.fullmatch(each)), last)
            states = [column for column in _state_columns(titles, at) if column != value]
            return ([*states, at], value) if states and value != at else None
    if last == 1 < world.n_actions and all("," in row[0] for row in sheet.rows):  # as in "(3, 1)"
        return [0], last
    if last >= 2 and all(action_called(cell, world) is not None for cell in {row[-2] for row in sheet.rows}):
        n_states, n_pairs = (len({row[:end] for row in sheet.rows}) for end in (-2, -1))
        could_be_by_state = n_pairs == world.n_states and sheet.width >= world.n_actions
        if n_states < n_pairs == len(sheet.rows) and not could_be_by_state:
            return [*_state_columns(titles, last - 1), last - 1], last
    return None


def _by_pair(sheet: Sheet, columns: list[int], value: int, world: MDP) -> Floats:
    keys, q = Keys(world), np.zeros(world.legal.shape)
    if len(columns) == 1:
        pairs = [keys.pair(name) for name in sheet.names(columns)]
    else:
        states, actions = map(cache(keys.state), sheet.names(columns[:-1])), sheet.names(columns[-1:])
        pairs = list(zip(states, map(cache(keys.action), actions), strict=True))
    cells = [state * world.n_actions + action for state, action in pairs]
    q.flat[_each_once(sheet, cells, columns, world)] = sheet.numbers([value])[:, 0]
    return q


def _each_once(sheet: Sheet, indices: list[int], columns: list[int], world: MDP) -> list[int]:
    firsts = np.unique(indices, return_index=True)[1]
    if len(firsts) < len(indices):
        at = int(np.setdiff1d(np.arange(len(indices)), firsts)[0])
        raise InputError(
            f"{sheet.places[at]} repeats {brief(sheet.names(columns)[at])}. Is this a table for {world.name}?"
        )
    return indices


def _has_words(cells: Cells) -> bool:
    return any(cell and _number(cell) is None for cell in cells)


def _number(cell: str) -> float | None:
    try:
        return parse_number(cell)
    except ValueError:
        return None
