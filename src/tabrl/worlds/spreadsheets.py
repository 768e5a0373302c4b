"""A CSV file as named columns, however a spreadsheet saved it."""

import csv
import difflib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tabrl.errors import InputError
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.model.checks import brief
from tabrl.worlds.cells import DELIMITERS, parse_number, read_rows
from tabrl.worlds.reading import read_text

MAX_TITLE_LINES = 20
ROWS_AT_ONCE = 256  # few enough to stay in the processor's cache, and to be freed before the garbage collector looks
THOUSANDS_OR_DECIMAL = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
DATE = re.compile(r"\d+月\d+日|\d+[-. ]+[^\W\d]{3,4}|[^\W\d]{3,4}[-. ]+\d+|\d+([-/.])\d+\1\d+")
TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "1,0", "x", "wahr", "vrai", "是"), True)
TRUTHS |= dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "0,0", "", "falsch", "faux", "否"), False)


class Column(NamedTuple):
    """Cells repeat, so each distinct text is kept, and later parsed, just once."""

    texts: list[str]  # in order of appearance
    codes: Ints  # for each row, its place in `texts`


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: dict[str, Column]
    lines: Ints  # each row's line in the file
    delimiter: str
    ignored: list[str]  # the headings that mean nothing to us

    def fault(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {self.lines[row]}: {problem}")

    def parsed[Value](self, column: str, parse: Callable[[str], Value], wanted: str) -> list[Value]:
        """The value of each of a column's distinct texts. `parse` raises on one that is not `wanted`."""
        values = []
        for code, text in enumerate(self.columns[column].texts):
            try:
                values.append(parse(text))
            except ValueError, KeyError:
                raise self._refusal(column, self.columns[column].codes == code, wanted) from None
        return values

    def flags(self, column: str) -> Bools:
        values = self.parsed(column, lambda text: TRUTHS[text.lower()], "true or false")
        return np.array(values)[self.columns[column].codes]

    def numbers(
        self, column: str, mark: str | None, words: Mapping[str, float] = {}, needed: Bools | bool = True
    ) -> Floats:
        """Decimals, fractions or percentages. `mark` is the file's decimal mark, if that is known.

        `words` gives the value of other texts, such as an empty one. Rows that are not `needed` read as 0.
        """

        def parse(text: str) -> float:
            if text[-4:-3] != mark and THOUSANDS_OR_DECIMAL.fullmatch(text):
                return math.nan
            try:
                return parse_number(text)
            except ValueError:
                return words.get(text.lower(), math.nan)

        texts, codes = self.columns[column]
        values = np.where(needed, np.array(list(map(parse, texts)), float)[codes], 0)
        if (faulty := ~np.isfinite(values)).any():
            if DATE.fullmatch(texts[codes[faulty.argmax()]]):
                raise self._refusal(column, faulty, "a number. If a spreadsheet made a date of 1/3, type =1/3")
            raise self._refusal(column, faulty, "a number such as -1, 0.25 or 1/3, with no thousands separator")
        return values

    def decimal_mark(self, columns: Iterable[str]) -> str | None:
        """Whether 1.234 or 1,234 is the decimal here, going by the numbers that can be read only one way."""
        texts = [*self.columns[name].texts for name in columns if name in self.columns]
        marks = [mark for mark in ".," if any(not THOUSANDS_OR_DECIMAL.fullmatch(t) for t in texts if mark in t)]
        if not marks and self.delimiter in ",，":
            return "."
        return marks[0] if len(marks) == 1 else None

    def _refusal(self, column: str, faulty: Bools, wanted: str) -> InputError:
        (texts, codes), row = self.columns[column], int(faulty.argmax())
        found = brief(text) if (text := texts[codes[row]]) else "empty"
        return self.fault(row, f"{column} is {found}. It must be {wanted}.")


def read_sheet(path: Path, headings: Mapping[str, Sequence[str]], required: Sequence[str]) -> Sheet:
    """`headings` gives each column's other names. Titles above the header and empty rows are passed over."""
    meaning = {_plain(alias): column for column, aliases in headings.items() for alias in (column, *aliases)}
    text = read_text(path)
    try:
        delimiter, line, header = _find_header(text, meaning, required)
        places, ignored = _read_header(line, header, meaning)
        rows = read_rows("".join(text.split("\n", line)[line:]), delimiter, line + 1)
        lines, columns = _gather(rows, header, places, delimiter)
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    if not len(lines):
        raise InputError(f"{path} has no rows below its header. Add one for each transition.")
    return Sheet(str(path), columns, lines, delimiter, ignored)


def _plain(heading: str) -> str:
    """Without case, spacing or a closing remark in brackets, so that "p(s'|s,a)" is "p"."""
    return re.sub(r"[\s_-]|(?<=.)[(（].*[)）]\s*$", "", heading).lower().replace("’", "'").replace("′", "'")


def _find_header(text: str, meaning: dict[str, str], required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, and the number and cells of the header line."""
    missing, nearest = list(required), 1
    for number, line in enumerate(text.split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES], 1):
        for delimiter in DELIMITERS:
            header = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
            found = {meaning.get(_plain(heading)) for heading in header}
            if not (absent := [column for column in required if column not in found]):
                return delimiter, number, header
            if len(absent) < len(missing):
                missing, nearest = absent, number
    wanted = f"It needs at least {', '.join(required)}. If this is a map, end its name with .txt."
    raise InputError(f"line {nearest}: the header has no {missing[0]} column. {wanted}")


def _read_header(line: int, header: list[str], meaning: dict[str, str]) -> tuple[dict[str, int], list[str]]:
    """Where each known column is, and the headings of the others."""
    places: dict[str, int] = {}
    ignored = []
    for index, heading in enumerate(header):
        if (column := meaning.get(_plain(heading))) in places:
            raise InputError(f"line {line}: there are two {column} columns. Remove one.")
        if column:
            places[column] = index
        elif _plain(heading):
            ignored.append(heading.strip())
    for heading in ignored:
        if near := difflib.get_close_matches(_plain(heading), set(meaning.values()) - places.keys(), 1, 0.7):
            raise InputError(f'line {line}: unknown column "{heading}". Did you mean "{near[0]}"?')
    return places, ignored


def _gather(
    rows: Iterator[tuple[int, list[str]]], header: list[str], places: dict[str, int], delimiter: str
) -> tuple[Ints, dict[str, Column]]:
    """The line of each row, and the columns. A header that is repeated further down is passed over."""
    lines: list[int] = []
    code_of = {name: defaultdict[str, int](count().__next__) for name in places}  # a new text takes the next number
    codes: dict[str, list[int]] = {name: [] for name in places}
    while some := list(islice(rows, ROWS_AT_ONCE)):
        kept = {line: row for line, row in some if row != header}
        cells = list(zip_longest(*kept.values(), fillvalue=""))
        if any("".join(extra).strip() for extra in cells[len(header) :]):
            line = next(line for line, row in kept.items() if "".join(row[len(header) :]).strip())
            raise InputError(
                f"line {line}: {len(kept[line])} cells under {len(header)} headings. "
                f'Put quotation marks around a name or number that contains "{delimiter}".'
            )
        lines += kept
        for name, place in places.items():
            codes[name] += map(code_of[name].__getitem__, cells[place] if place < len(cells) else [""] * len(kept))
    columns = {name: Column(list(map(str.strip, code_of[name])), np.array(codes[name], np.int32)) for name in places}
    return np.array(lines), columns
