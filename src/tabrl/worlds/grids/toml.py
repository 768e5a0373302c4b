"""A grid's description as TOML text. The keys are the fields of Grid and Tile, and `map` holds the rows."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import MISSING, fields
from typing import Any

from tabrl.errors import InputError, unknown
from tabrl.model.checks import brief, whole
from tabrl.worlds.grids.description import EIGHT_MOVES, FOUR_MOVES, LEGEND, Grid, Tile
from tabrl.worlds.grids.maps import parse_rows

VERSION = 1
SPELLING = 'Write true and 0.5 just so, and put words and symbols in straight quotes: "+" = { kind = "goal" }.'
RULES = [field.name for field in fields(Grid) if field.name not in ("rows", "legend")]


def from_toml(text: str, name: str = "grid") -> Grid:
    """Read a description. `name` is for messages, and names the world unless the text does."""
    try:
        return _grid(tomllib.loads(text), text, name)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name} is not valid TOML: {error}. {SPELLING}") from None
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(name) else f"{name}: {error}") from None


def to_toml(grid: Grid) -> str:
    rules = [f"{key} = {_value(value)}" for key, value in _changed(grid).items() if key in RULES]
    rows = [_value(row)[1:-1] for row in grid.rows]
    legend = [
        f"{_value(letter)} = {{ {', '.join(f'{key} = {_value(value)}' for key, value in entry.items())} }}"
        for letter, tile in grid.legend.items()
        for entry in [{"kind": tile.kind} | _changed(tile)]
    ]
    return "\n".join([f"version = {VERSION}", *rules, 'map = """', *rows, '"""', "", "[legend]", *legend, ""])


def _changed(item: Grid | Tile) -> dict[str, Any]:
    values = {field: getattr(item, field.name) for field in fields(item) if field.default is not MISSING}
    return {field.name: value for field, value in values.items() if value != field.default}


def _value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)  # TOML writes numbers, strings and lists as JSON does


def _grid(table: dict[str, Any], text: str, name: str) -> Grid:
    if whole("version", table.pop("version", VERSION), 1) > VERSION:
        raise InputError("it was written by a later tabrl. Upgrade tabrl to open it.")
    own = _legend(table.pop("legend", {}))
    _check_keys(table, ["map", "legend", *RULES])
    rows = parse_rows(name, _numbered(table.pop("map", None), text), LEGEND | own)
    used = "".join(rows)
    legend = own | {
        letter: tile for letter, tile in LEGEND.items() if letter not in own and (letter in used or not own)
    }
    if table.get("moves") in (4, 8):
        table["moves"] = FOUR_MOVES if table["moves"] == 4 else EIGHT_MOVES
    return Grid(rows=rows, legend=legend, **{"name": name, **table})


def _legend(entries: Any) -> dict[str, Tile]:
    if not isinstance(entries, dict):
        raise InputError("legend must be a table: a line [legend], then a line for each letter.")
    legend = {}
    for letter, entry in entries.items():
        if len(letter) != 1:
            raise InputError(
                f'the legend\'s "{letter}" must be one character. If it is a rule, move it above [legend].'
            )
        try:
            if not isinstance(entry, str | dict):
                raise InputError(f'Write a kind, such as "wall", or {{ reward = 1 }}, not {brief(entry)}.')
            given = {"kind": entry} if isinstance(entry, str) else entry
            _check_keys(given, [field.name for field in fields(Tile)])
            # G = { reward = 10 } is still a goal.
            inherited = {} if "kind" in given else _changed(LEGEND.get(letter, Tile()))
            legend[letter] = Tile(**inherited | given)
        except InputError as error:
            raise InputError(f'legend "{letter}": {error}') from None
    return legend


def _check_keys(table: dict[str, Any], known: list[str]) -> None:
    for key in table:
        if key not in known:
            raise unknown("key", key, known)


def _numbered(rows: Any, text: str) -> Iterator[tuple[int, str]]:
    """The map's rows, each with its line in the file."""
    if not isinstance(rows, str) and not (isinstance(rows, list) and all(isinstance(row, str) for row in rows)):
        raise InputError('it needs a map above [legend]: map = """, a line for each row, and then """.')
    opening = re.search(r"""^[ \t]*map\s*=\s*(?:"{3}\r?\n|'{3}\r?\n|\[\s*)?""", text, re.MULTILINE)
    first = text.count("\n", 0, opening.end() if opening else 0) + 1
    return enumerate(rows.splitlines() if isinstance(rows, str) else rows, first)
