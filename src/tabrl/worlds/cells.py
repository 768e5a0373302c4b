"""Text from a spreadsheet as rows of cells, and a cell as a number."""

import csv
import io
import re
from collections.abc import Iterator

from tabrl.errors import InputError

DELIMITERS = "\t;,，|"  # tabs and semicolons first, because beside them a comma is a decimal mark
SIGNS = str.maketrans(",．−－", "..--")


def read_rows(text: str, delimiter: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the number of its line. A cell may still end in spaces."""
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # StringIO would take four bytes a letter
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if "".join(row).strip():
                yield reader.line_num + first_line - 1, row
    except csv.Error as error:
        line = reader.line_num + first_line - 1
        raise InputError(f"line {line}: this is not sound CSV ({error}). Check the quotation marks above it.") from None


def delimiter_of(text: str) -> str:
    """For a table that may have no header: what parts the cells of its middle line. Failing all else, a space."""
    lines = text.splitlines()
    middle = next((line for line in lines[len(lines) // 2 :] if line.strip()), "")
    bare = re.sub(r'"[^"]*"|\([^)]*\)', "", middle).strip()
    return next((mark for mark in DELIMITERS if mark in bare), " ")


def parse_number(text: str) -> float:
    """A decimal with a point or a comma, a fraction, a percentage, inf or nan. Anything else raises ValueError."""
    try:
        return float(text)
    except ValueError:
        top, slash, bottom = text.translate(SIGNS).removesuffix("%").partition("/")
        if not (divisor := float(bottom) if slash else 1):
            raise
        return float(top) / divisor / (100 if text.endswith("%") else 1)
