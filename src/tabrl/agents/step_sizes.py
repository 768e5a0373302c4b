"""Step sizes: one α for every pair, or one that shrinks with each pair's own count."""

from typing import NamedTuple

from tabrl.kernel import inline, methods, signed
from tabrl.model.arrays import Ints


@methods
class SameForAll(NamedTuple):
    blank: None = None

    def for_update(self, alpha: float, state: int, action: int) -> float:
        """The step size for an update that is about to be made."""
        return alpha

    def for_visits(self, alpha: float, visits: Ints, state: int, action: int) -> float:
        """The step size for a pair that has been tried, for rules that make their own updates."""
        return alpha


@methods
class ByCount(NamedTuple):
    """α = 1 / n^power. With power 1, each value is the average of its targets."""

    power: float
    updates: Ints  # shaped like Q

    def for_update(self, alpha: float, state: int, action: int) -> float:
        self.updates[state, action] += 1
        return _shrunk(self.updates[state, action], self.power)

    def for_visits(self, alpha: float, visits: Ints, state: int, action: int) -> float:
        if len(visits) == 0:  # they are not counted, as nothing reads this
            return alpha
        if self.updates.shape[1] > 1:
            return _shrunk(visits[state, action], self.power)
        count = 0  # a table of state values counts the state's visits, whatever the action
        for taken in range(visits.shape[1]):
            count += signed(visits[state, taken])
        return _shrunk(count, self.power)


@inline
def _shrunk(count: int, power: float) -> float:
    return 1.0 / count if power == 1.0 else float(count) ** -power
