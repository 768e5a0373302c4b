"""The notes that every hook adds to."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from tabrl.diagnosis.checking.record import STEP, WRITE, Array, Job, Place, Slip
from tabrl.diagnosis.checking.watching.plain import plain


class Numbering(dict[Any, int]):
    """Numbers from 0 up. Only a thing's plain form is kept, so an object that can change is read afresh each time."""

    def __missing__(self, thing: Any) -> int:
        return self.setdefault(plain(thing), len(self))

    def of(self, thing: Any) -> int:
        try:
            return self[thing]
        except TypeError:  # a list or an array
            return self.__missing__(thing)


class Log:
    def __init__(self, job: Job, stop: Callable[[Any], NoReturn]) -> None:
        self.job = job
        self.stop = stop
        self.steps, self.writes = bytearray(), bytearray()  # rows of STEP and of WRITE, end to end
        self.n_steps = 0
        self.places: list[Place] = []
        self.things = Numbering()  # observations and actions
        self.slips: dict[tuple[str, int], Slip] = {}

    def place(self, place: Place) -> int:
        self.places.append(place)
        return len(self.places) - 1

    def slip(self, code: str, place: int, problem: str, fix: str) -> None:
        self.slips.setdefault((code, place), Slip(code, place, problem, fix))

    def steps_from(self, first: int) -> Array:
        return np.frombuffer(self.steps[first * STEP.itemsize :], STEP)

    def writes_from(self, first: int) -> Array:
        return np.frombuffer(self.writes[first * WRITE.itemsize :], WRITE)

    def forget_steps_from(self, first: int) -> None:
        del self.steps[first * STEP.itemsize :]
        self.n_steps = first
