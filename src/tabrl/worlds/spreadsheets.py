"""A CSV file as named columns, however a spreadsheet saved it."""

import csv
import difflib
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from tabrl.errors import InputError
from tabrl.model.arrays import Floats
from tabrl.model.checks import brief
from tabrl.worlds.reading import read_text

Value = TypeVar("Value")

MAX_TITLE_LINES = 20
THOUSANDS_OR_DECIMAL = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
SIGNS = str.maketrans(",．−－", "..--")
TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "1,0", "x", "wahr", "vrai", "是"), 1.0)
TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "0,0", "", "falsch", "faux", "否"), 0.0)


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: dict[str, list[str]]
    lines: list[int]  # each row's line in the file
    delimiter: str
    ignored: list[str]  # the headings that mean nothing to us

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {self.lines[row]}: {problem}")

    def parsed(self, column: str, parse: Callable[[str], Value], wanted: str) -> list[Value]:
        """A column's values. Each distinct text is parsed once, and `parse` raises on one that is not `wanted`."""
        cells, values = self.columns[column], {}
        for text in dict.fromkeys(cells):
            try:
                values[text] = parse(text)
            except (ValueError, KeyError, ZeroDivisionError):
                found = brief(text) if text else "empty"
                raise self.fault(cells.index(text), f"{column} is {found}. It must be {wanted}.") from None
        return [values[text] for text in cells]

    def flags(self, column: str) -> Floats:
        return np.array(self.parsed(column, lambda text: TRUTHS[text.lower()], "true or false"))

    def numbers(self, column: str, mark: str | None, blank: float | None = None) -> Floats:
        """Decimals, fractions or percentages. `mark` is the file's decimal mark, if that is known."""

        def parse(text: str) -> float:
            if not text and blank is not None:
                return blank
            if column == "start" and text.isalpha():
                return TRUTHS[text.lower()]
            if THOUSANDS_OR_DECIMAL.fullmatch(text) and text[-4] != mark:
                raise ValueError(text)
            top, slash, bottom = text.translate(SIGNS).removesuffix("%").partition("/")
            value = float(top) / (float(bottom) if slash else 1) / (100 if text.endswith("%") else 1)
            if not np.isfinite(value):
                raise ValueError(text)
            return value

        return np.array(self.parsed(column, parse, "a number such as -1, 0.25 or 1/3, with no thousands separator"))

    def decimal_mark(self, columns: Iterable[str]) -> str | None:
        """Whether 1.234 or 1,234 is the decimal here, going by the numbers that can be read only one way."""
        texts = {text for column in columns for text in self.columns.get(column, ())}
        marks = {mark for text in texts for mark in ".," if mark in text and not THOUSANDS_OR_DECIMAL.fullmatch(text)}
        if not marks and self.delimiter == ",":
            return "."
        return marks.pop() if len(marks) == 1 else None


def read_sheet(path: Path, headings: Mapping[str, Sequence[str]], required: Sequence[str]) -> Sheet:
    """`headings` gives each column's other names. Titles above the header and empty rows are passed over."""
    meaning = {_plain(alias): column for column, aliases in headings.items() for alias in (column, *aliases)}
    text = read_text(path)
    try:
        delimiter, skipped, header = _find_header(path, text, meaning, required)
        reader = csv.reader(islice(io.StringIO(text), skipped, None), delimiter=delimiter, skipinitialspace=True)
        numbered = ((skipped + reader.line_num, row) for row in reader)
        # Tuples, because the garbage collector would keep going over a million lists.
        rows = {line: tuple(row) for line, row in numbered if "".join(row).strip() and row != header}
    except csv.Error as error:
        raise InputError(f"{path} is not a sound CSV file: {error}. Check its quotation marks.") from None
    places = {}
    for index, heading in enumerate(map(_plain, header)):
        if meaning.get(heading) in places:
            raise InputError(f"{path}, line {skipped}: there are two {meaning[heading]} columns. Remove one.")
        if heading in meaning:
            places[meaning[heading]] = index
    ignored = [heading.strip() for heading in header if _plain(heading) not in ("", *meaning)]
    for heading in ignored:
        if near := difflib.get_close_matches(_plain(heading), headings.keys() - places.keys(), 1, 0.7):
            raise InputError(f'{path}, line {skipped}: unknown column "{heading}". Did you mean "{near[0]}"?')
    for line, row in rows.items():
        if len(row) > len(header) and "".join(row[len(header) :]).strip():
            raise InputError(
                f"{path}, line {line}: {len(row)} cells under {len(header)} headings. "
                f'Put quotation marks around a name or number that contains "{delimiter}".'
            )
    if not rows:
        raise InputError(f"{path} has no rows below its header. Add one for each transition.")
    columns = {name: [row[i].strip() if i < len(row) else "" for row in rows.values()] for name, i in places.items()}
    return Sheet(str(path), columns, list(rows), delimiter, ignored)


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]", "", heading).lower()


def _find_header(path: Path, text: str, meaning: dict[str, str], required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, and the number and cells of the header line."""
    missing = list(required)
    for number, line in enumerate(islice(io.StringIO(text), MAX_TITLE_LINES), 1):
        for delimiter in ",;\t|":
            header = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            found = {meaning.get(_plain(heading)) for heading in header}
            if not (missing := min(missing, [column for column in required if column not in found], key=len)):
                return delimiter, number, header
    raise InputError(f"{path}: the header has no {missing[0]} column. It needs at least {', '.join(required)}.")
