"""The notes that every hook adds to."""

from array import array
from collections.abc import Callable, Hashable
from typing import Any, NoReturn

import numpy as np

from tabrl.diagnosis.checking.record import Array, Job, Place, Slip
from tabrl.diagnosis.checking.watching.plain import plain

UNCHANGING = {int, str, tuple, np.int64}


class Log:
    def __init__(self, job: Job, stop: Callable[[Any], NoReturn]) -> None:
        self.job = job
        self.stop = stop
        # Rows lie end to end in flat lists, which are quick to extend and which the garbage collector passes over.
        self.steps: list[Any] = []
        self.writes: list[Any] = []
        self.n_steps = 0
        self.places: list[Place] = []
        self.things: dict[Hashable, int] = {}
        self.slips: dict[tuple[str, int], Slip] = {}

    def place(self, place: Place) -> int:
        self.places.append(place)
        return len(self.places) - 1

    def number(self, thing: Any) -> int:
        """The same number for equal observations or actions, even if the program later alters the object."""
        if type(thing) in UNCHANGING:
            try:
                return self.things[thing]
            except (KeyError, TypeError):
                pass
        return self.things.setdefault(plain(thing), len(self.things))

    def slip(self, code: str, place: int, problem: str, fix: str) -> None:
        self.slips.setdefault((code, place), Slip(code, place, problem, fix))


def as_rows(values: list[Any], dtype: np.dtype[Any]) -> Array:
    names = dtype.names or ()
    columns = np.frombuffer(array("d", values)).reshape(-1, len(names))
    rows = np.empty(len(columns), dtype)
    for name, column in zip(names, columns.T, strict=True):
        rows[name] = column
    return rows
