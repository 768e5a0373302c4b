"""What passes between the checker and the process that runs the program. All of it is plain data."""

import struct
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Key = tuple[Hashable, ...]  # flattened: Q[(2, 3)]["up"] and Q[2, 3, "up"] both have the key (2, 3, "up")

UNKNOWN = -1
STEP = np.dtype(
    [
        ("place", "i4"),
        ("episode", "i4"),
        ("before", "i4"),  # before, action and after are indices into Record.things
        ("action", "i4"),
        ("after", "i4"),
        ("reward", "f8"),
        ("terminated", "?"),
        ("truncated", "?"),
        ("flags", "i1"),  # how many of those two the environment gives
    ]
)
WRITE = np.dtype(
    [
        ("place", "i4"),
        ("table", "i4"),
        ("key", "i4"),
        ("step", "i8"),  # the latest step
        ("old", "f8"),  # NaN if the write made the cell
        ("new", "f8"),  # as given, before the table rounds it
    ]
)
pack_step, pack_write = struct.Struct("=iiiiid??b").pack, struct.Struct("=iiiqdd").pack  # one row of each, as bytes


class Place(NamedTuple):
    file: str
    line: int
    text: str


class Job(NamedTuple):
    sources: dict[str, str]  # run in order: one file, or a notebook's cells
    script: str  # the copy that stands for the program
    home: str  # the folder that the program came from
    arguments: list[str]
    max_steps: int
    max_seconds: float
    mends: tuple[str, ...] = ()  # make `state = env.reset()` ("reset") or `env.seed(0)` ("seed") work as it used to


class Table(NamedTuple):
    name: str
    dtype: str
    values: dict[Key, float]  # when the program ended
    shares_rows: bool  # its rows are all one object, as in [[0] * 4] * 16


class Hint(NamedTuple):
    """The values of an expression that may be ε, a reward or a cell's default. Behaviour decides whether it is."""

    kind: str  # "epsilon" or "reward" by its name; "threshold", "default" or "unrounded" by its use
    place: int
    steps: Array  # how many had been taken at each change
    writes: Array  # and how many had been made
    values: Array

    def at_steps(self, steps: Array) -> Array:
        """The value that it last had, when so many steps had been taken."""
        return self.values[np.maximum(np.searchsorted(self.steps, steps, side="right") - 1, 0)]

    def at_writes(self, writes: Array) -> Array:
        return self.values[np.maximum(np.searchsorted(self.writes, writes, side="right") - 1, 0)]


class Seeding(NamedTuple):
    place: int
    source: str  # "world", "actions", "random", "numpy" or "generator"
    seed: Hashable
    steps: int


class Slip(NamedTuple):
    """Something outdated, which the watcher put right so that the program could go on."""

    code: str
    place: int
    problem: str
    fix: str


class Loop(NamedTuple):
    """A `while` in the program."""

    place: Place
    last_line: int
    endless: bool  # nothing can change its condition, or leave it

    def holds(self, place: Place) -> bool:
        return place.file == self.place.file and self.place.line <= place.line <= self.last_line


class Ending(NamedTuple):
    kind: Literal["finished", "crashed", "steps", "seconds", "cycle", "killed"]
    place: Place | None = None
    error: str = ""
    asked_for_input: bool = False
    idle_share: float = 0.0  # of its time, since the last step
    loops: tuple[Loop, ...] = ()  # those that it was in when it was stopped


class Environment(NamedTuple):
    name: str
    gym_options: dict[str, Any] | None  # given to gymnasium.make, if it is one of Gymnasium's own
    model: dict[Any, Any] | None  # its `P`, otherwise
    random_start: bool


@dataclass
class Record:
    ending: Ending
    steps: Array = field(default_factory=lambda: np.empty(0, STEP))
    writes: Array = field(default_factory=lambda: np.empty(0, WRITE))
    places: list[Place] = field(default_factory=list)
    things: list[Any] = field(default_factory=list)  # observations and actions
    keys: list[Key] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)
    seedings: list[Seeding] = field(default_factory=list)
    unseeded: list[str] = field(default_factory=list)  # sources of chance that were used with no seed
    slips: list[Slip] = field(default_factory=list)
    environments: dict[int, Environment] = field(default_factory=dict)  # by the first episode in each
    first_ties: list[Place] = field(default_factory=list)  # calls of argmax and the like
    whole_reset: bool = False  # reset's pair of values was kept under one name
    imported: list[str] = field(default_factory=list)  # the program's own modules


def flat(thing: Hashable) -> Key:
    if not isinstance(thing, tuple):
        return (thing,)
    return tuple(*flat(part) for part in thing)
