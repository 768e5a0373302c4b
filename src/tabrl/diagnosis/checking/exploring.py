"""How often a run left its best action, and which of the program's numbers that agrees with."""

from dataclasses import dataclass

import numpy as np

from tabrl.diagnosis.checking.arrays import spread
from tabrl.diagnosis.checking.record import UNKNOWN, Array, Hint
from tabrl.diagnosis.checking.run import Run

SAMPLE = 20_000
FEWEST_CHOICES = 10
ENOUGH_CHOICES = 150  # to tell how it chooses


@dataclass(frozen=True)
class Choices:
    """Steps at which the table preferred some actions to others."""

    run: Run
    steps: Array
    rows: Array
    strayed: Array  # a worse action was taken
    chance: Array  # of that, for an action drawn at random

    @classmethod
    def of(cls, run: Run) -> Choices | None:
        if run.pairing is None or run.early or run.stuck:
            return None
        steps = spread(len(run.steps), SAMPLE)
        steps = steps[(run.state[steps] != UNKNOWN) & (run.action[steps] != UNKNOWN)]
        # Sarsa chooses before its update, which on staying put alters the very row that it chose by.
        steps = steps[run.first[steps] | (run.state[steps] != run.state[steps - 1])]
        rows = run.history.acted_on(run.state[steps], np.searchsorted(run.latest, steps))
        tried = run.history.tried[run.state[steps]]
        worse = tried & (rows < np.where(tried, rows, -np.inf).max(axis=1, keepdims=True))
        chance = worse.sum(axis=1) / np.maximum(tried.sum(axis=1), 1)
        kept = chance > 0
        strayed = worse[np.arange(len(steps)), run.action[steps]]
        return cls(run, steps[kept], rows[kept], strayed[kept], chance[kept]) if kept.sum() >= FEWEST_CHOICES else None

    def rates(self) -> list[float]:
        """The ε that each third of them shows."""
        return [min(1.0, float(self.strayed[part].sum() / self.chance[part].sum())) for part in self._thirds()]

    def named_rates(self) -> list[tuple[Hint, Array]]:
        """Each number in the program that could be ε, with its value at each choice. Those compared to a draw lead."""
        hints = [*self.run.hints("threshold"), *self.run.hints("epsilon")]
        rates = [(hint, hint.at_steps(self.run.times[self.steps])) for hint in hints]
        return [(hint, rate.clip(0, 1)) for hint, rate in rates if rate.min() > -1 and rate.max() <= 1]

    def agrees_with(self, epsilon: Array) -> bool:
        expected = epsilon * self.chance
        for part in self._thirds():
            allowance = 4 * np.sqrt((expected * (1 - expected))[part].sum() + 1) + 0.04 * self.chance[part].sum()
            if abs(self.strayed[part].sum() - expected[part].sum()) > allowance:
                return False
        return True

    def favours_the_best(self) -> bool:
        """Whether it strayed clearly less than an agent that ignores its table."""
        return bool((self.chance - self.strayed).sum() > 3.5 * np.sqrt((self.chance * (1 - self.chance)).sum()))

    def favours_the_worst(self) -> bool:
        """Whether it nearly always took a worst action, and far more often than luck would."""
        worst = self.rows == self.rows.min(axis=1, keepdims=True)
        taken = worst[np.arange(len(worst)), self.run.action[self.steps]] & self.strayed
        return len(taken) >= ENOUGH_CHOICES and bool(taken.mean() > max(0.7, worst.mean() + 0.2))

    def _thirds(self) -> list[Array]:
        return np.array_split(np.arange(len(self.steps)), 3)
