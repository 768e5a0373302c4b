"""A model as a CSV file with one row for each transition."""

import csv
import io
import re
import unicodedata
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Floats, Ints, owners
from tabrl.model.transitions import arrange, entering_an_end, start_distribution, state_called
from tabrl.worlds.options import SHARED
from tabrl.worlds.spreadsheets import TRUTHS, Sheet, read_sheet

HEADINGS = {
    "state": ("s", "from", "from state", "状态"),
    "action": ("a", "动作"),
    "next_state": ("s'", "next", "to", "to state", "new state", "下一状态", "下一个状态"),
    "probability": ("p", "prob", "概率", "转移概率"),
    "reward": ("r", "奖励"),
    "terminated": ("done", "terminal", "终止"),
    **dict.fromkeys(("start", "noise", "hazard", "gamma", "time_limit"), ()),
}
REQUIRED = ("state", "action", "next_state", "reward")
NAMES = dict.fromkeys(("state", "action"), "a name or a number, on every row")
NAMES["next_state"] = "a name or a number. An end needs a name too, but no rows of its own"
INTEGER = re.compile(r"[-+]?\d{1,15}(?=([.,]0{1,2})?$)", re.ASCII)
FORMULA = re.compile(r"'*[=+\-@\t\r]")  # a spreadsheet would run a cell that begins so


def read_csv(path: Path, start: Any = None) -> MDP:
    """`start` is a state's name. Without it or a start column, episodes begin in the first row's state."""
    sheet = read_sheet(path, HEADINGS, REQUIRED)
    mark = sheet.decimal_mark(["probability", "reward", "noise", "start", "gamma"])
    states, (state, next_state) = _numbered(sheet, "state", "next_state")
    _check_spelling(sheet, states, state, next_state)
    actions, (action,) = _numbered(sheet, "action")
    outcomes = _outcomes(sheet, mark, states, state, next_state)
    chances = start_distribution(_start(sheet, start, states, state, mark), len(states))

    notes = [f"{path.name}: these columns are not used: {', '.join(sheet.ignored)}."] if sheet.ignored else []
    if "terminated" not in sheet.columns and (ends := _some(states, next_state[~np.isin(next_state, state)])):
        notes.append(f"States with no rows end the episode: {ends}.")
    if strays := _some(states, state[~np.isin(state, next_state) & (chances[state] == 0)]):
        notes.append(f"No row leads to these states, so check their spelling: {strays}.")
    if start is None and "start" not in sheet.columns:
        notes.append(f"Episodes start in {states[state[0]]}, the first state in the file. Set start to change it.")
    return MDP(
        **arrange(len(states), len(actions), state, action, chances, **outcomes),
        **_settings(sheet, mark),
        state_names=_unless_counting(states),
        action_names=_unless_counting(actions),
        name=path.name,
        notes=tuple(notes),
    )


def write_csv(world: MDP, file: BinaryIO) -> None:
    state, action = np.divmod(owners(world.first), world.n_actions)
    states, actions = _labels(world.state_names, world.n_states), _labels(world.action_names, world.n_actions)
    blanks = [""] * (len(state) - 1)
    columns: dict[str, Any] = {
        "state": states[state],
        "action": actions[action],
        "next_state": states[world.next_state],
        **{
            name: array.tolist()
            for name in ("probability", "reward", "terminated", "noise", "hazard")
            if (array := getattr(world, name)) is not None
        },
        "start": [chance or "" for chance in np.where(np.diff(state, prepend=-1), world.start[state], 0).tolist()],
        "gamma": [world.gamma, *blanks],
        "time_limit": [world.time_limit, *blanks],
    }
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=True))
    text.detach()  # the file is the caller's to close


def _labels(names: tuple[str, ...], count: int) -> Any:
    """The names as cells that stay text, or numbers if the names would not tell the states apart."""
    if len({name.strip() for name in names} - {""}) < count:
        return np.arange(count)
    return np.array([f"'{name}" if FORMULA.match(name) and not INTEGER.match(name) else name for name in names], object)


def _name(text: str) -> str:
    if not text:
        raise ValueError(text)
    if number := INTEGER.match(text):
        return str(int(number.group()))
    return " ".join((text.removeprefix("'") if FORMULA.match(text) else text).split())


def _numbered(sheet: Sheet, *columns: str) -> tuple[list[str], list[Ints]]:
    """The names, and each column as numbers. Names count in order of appearance; numbers stay, if they can."""
    found = {column: sheet.parsed(column, _name, NAMES[column]) for column in columns}
    names = list(dict.fromkeys(chain(*found.values())))
    if all(map(INTEGER.match, names)):
        numbers = sorted(map(int, names))
        few_gaps = numbers[0] >= 0 and numbers[-1] < 4 * len(numbers)
        names = list(map(str, range(numbers[-1] + 1) if few_gaps else numbers))
    place = {name: index for index, name in enumerate(names)}
    return names, [np.array([place[name] for name in found[column]])[sheet.columns[column].codes] for column in columns]


def _some(names: list[str], states: Ints) -> str:
    chosen = [names[state] for state in np.unique(states)[:6]]
    return ", ".join(chosen[:5] + ["..."] * (len(chosen) > 5))


def _unless_counting(names: list[str]) -> tuple[str, ...]:
    return () if all(name == str(index) for index, name in enumerate(names)) else tuple(names)


def _check_spelling(sheet: Sheet, names: list[str], state: Ints, next_state: Ints) -> None:
    """Two states whose names are all but the same are a slip, unless each is both entered and left."""
    first_spelled: dict[str, int] = {}
    in_full_use = np.bincount(state, minlength=len(names)) * np.bincount(next_state, minlength=len(names)) > 0
    for index, name in enumerate(names):
        twin = first_spelled.setdefault(
            unicodedata.normalize("NFKC", name).casefold().replace(", ", ",").removesuffix("."), index
        )
        if twin != index and len(name) > 1 and not in_full_use[[twin, index]].all():
            row = int(((state == index) | (next_state == index)).argmax())
            slip = "case" if name.casefold() == names[twin].casefold() else "how they are typed"
            raise sheet.fault(row, f'"{name}" and "{names[twin]}" differ only in {slip}. Spell a state one way.')


def _outcomes(sheet: Sheet, mark: str | None, names: list[str], state: Ints, next_state: Ints) -> dict[str, Any]:
    probability = sheet.numbers("probability", mark) if "probability" in sheet.columns else np.ones(len(state))
    reward = sheet.numbers("reward", mark, needed=probability != 0)  # books print a dash for what cannot happen
    terminated = entering_an_end(len(names), state, next_state, probability, reward)
    outcomes = {"probability": probability, "next_state": next_state, "reward": reward, "terminated": terminated}
    if "hazard" in sheet.columns:
        outcomes["hazard"] = sheet.flags("hazard")
    if "noise" in sheet.columns:
        outcomes["noise"] = noise = sheet.numbers("noise", mark, {"": 0})
        terminated &= ~np.isin(next_state, state[noise > 0])
    if "terminated" in sheet.columns:  # then a state with no rows does not pass for an end
        declared = sheet.flags("terminated")
        if (lost := ~np.isin(next_state, state) & ~declared).any():
            name = names[next_state[row := int(lost.argmax())]]
            raise sheet.fault(row, f'the state "{name}" has no rows. Check its spelling, or set terminated to true.')
        terminated |= declared
    return outcomes


def _settings(sheet: Sheet, mark: str | None) -> dict[str, Any]:
    """The columns that hold one value for the whole world."""
    settings = {}
    for column in SHARED & sheet.columns.keys():
        texts, codes = sheet.columns[column]
        filled = np.array(list(map(bool, texts)))[codes]
        if len(given := np.unique(sheet.numbers(column, mark, needed=filled)[filled])) > 1:
            raise InputError(f"{sheet.name}: the {column} column has several values. Give it just one.")
        if len(given):
            settings[column] = given.item()
    return settings


def _start(sheet: Sheet, start: Any, names: list[str], state: Ints, mark: str | None) -> int | Floats:
    if start is not None:
        return int(state_called(str(start), names))
    if "start" not in sheet.columns:
        return int(state[0])
    marked = sheet.numbers("start", mark, TRUTHS)
    chances = np.zeros(len(names))
    chances[state[marked != 0]] = marked[marked != 0]
    if (differing := (marked != 0) & (marked != chances[state])).any():
        raise sheet.fault(int(differing.argmax()), "this state has two different start chances. Give it one.")
    return chances / chances.sum() if set(chances) - {0} == {1} else chances
