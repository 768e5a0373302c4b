"""Following the value of an expression that may be ε, a reward or a cell's default."""

from typing import Any

import numpy as np

from tabrl.diagnosis.checking.record import WRITE, Hint
from tabrl.diagnosis.checking.watching.log import Log
from tabrl.diagnosis.checking.watching.plain import NUMBERS

MOST_CHANGES = 1_000_000


class Probe:
    def __init__(self, log: Log, kind: str, place: int) -> None:
        self.log, self.kind, self.place = log, kind, place
        self.latest: Any = None
        self.changes: list[Any] = []

    def see(self, value: Any) -> Any:
        if value is not self.latest and isinstance(value, NUMBERS) and value != self.latest and type(value) is not bool:
            self.latest = value
            if len(self.changes) < 3 * MOST_CHANGES:
                self.changes += (self.log.n_steps, len(self.log.writes), value)
        return value

    def hint(self) -> Hint:
        steps, writes, values = np.array(self.changes, float).reshape(-1, 3).T
        return Hint(self.kind, self.place, steps, writes // WRITE.itemsize, values)
