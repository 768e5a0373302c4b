"""Training a result again with something changed, within a budget of time."""

import time
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from tabrl.agents import Algorithm
from tabrl.diagnosis.doctoring.patient import Patient, troubled
from tabrl.diagnosis.doctoring.suspects import Changes
from tabrl.errors import InputError
from tabrl.model.arrays import Floats
from tabrl.training import Interrupted, Recipe, Result, recipe, train
from tabrl.training.attending import Report
from tabrl.training.recipes import varied

RUN_COUNTS = (100, 50, 20, 10)
# What one trial may cost, for each second allowed. A fixed rate gives every machine the same trials.
STEPS_A_SECOND = 10_000_000


@dataclass(frozen=True, eq=False)
class Trial:
    """What came of training with some options changed. It keeps the figures, and lets the runs go."""

    changes: Changes
    recipe: Recipe
    shortfalls: Floats
    optimal_runs: int | None
    looping_runs: int | None
    median_regret: float | None
    score: float | None  # the median run's
    error: float | None  # in prediction

    @classmethod
    def of(cls, patient: Patient, changes: Changes, how: Recipe) -> Trial:
        summary, score = patient.summary, patient.exam.score if patient.exam else None
        counts = summary.optimal_runs, summary.looping_runs, summary.median_regret
        return cls(changes, how, patient.shortfalls, *counts, score, summary.error.mean if summary.error else None)

    @property
    def runs(self) -> int:
        return len(self.shortfalls)

    @property
    def shortfall(self) -> float:
        return float(self.shortfalls.mean())

    @property
    def to_paste(self) -> str:
        return self.recipe.command or self.recipe.python

    def runs_short(self, by_more_than: float) -> int:
        return int((self.shortfalls > by_more_than).sum())

    def beats(self, before: Trial) -> bool:
        """By a good deal, and by more than luck would."""
        if "gamma" in self.changes and self.score is not None and before.score is not None:
            return self.score - before.score > 0.02 * abs(before.score)  # regrets at two γs cannot be compared
        if "time_limit" in self.changes and not troubled(self.shortfalls):  # regret takes no notice of the limit
            return True
        noise = np.sqrt(sum(each.shortfalls.var() / each.runs for each in (self, before)))
        return bool(before.shortfall - self.shortfall > max(before.shortfall / 3, 2 * noise))

    def to_dict(self) -> dict[str, Any]:
        figures = ("runs", "optimal_runs", "looping_runs", "median_regret", "score", "error")
        return {"changes": dict(self.changes), **{name: getattr(self, name) for name in figures}, **vars(self.recipe)}


class Trials:
    """Trains variations of a result until the time is spent. Time spent compiling does not count."""

    def __init__(self, patient: Patient, algorithm: Algorithm, seconds: float, report: Report) -> None:
        self.patient, self.algorithm, self.seconds, self.report = patient, algorithm, seconds, report
        self.left = seconds

    def as_it_is(self) -> Trial:
        return Trial.of(self.patient, {}, recipe(self.patient.result, self.algorithm))

    def attempt(self, changes: Changes) -> Trial | None:
        """None if there is no time for it, or the algorithm refuses it."""
        affordable = self.seconds * STEPS_A_SECOND / self._work(changes)
        # Later episodes are shorter than the estimate assumes, so the fewest runs get the benefit of the doubt.
        runs = next((count for count in RUN_COUNTS if count <= affordable), RUN_COUNTS[-1])
        result = self.retrain({**changes, "runs": runs}) if runs <= 4 * affordable else None
        if result is None:
            return None
        began = time.perf_counter()
        how = recipe(self.patient.result, self.algorithm, **changes, runs=runs)
        trial = Trial.of(self.patient.varied(result), changes, how)
        self.left -= time.perf_counter() - began
        return trial

    def retrain(self, changes: Changes) -> Result | None:
        if self.left <= 0:
            return None
        stop, allowed, began, timed_out = Event(), min(self.left, self.seconds / 2), 0.0, False

        def watch(_: float) -> None:
            nonlocal began, timed_out
            began = began or time.perf_counter()
            spent = time.perf_counter() - began
            self.report(1 - (self.left - spent) / self.seconds)
            if spent > allowed:
                timed_out = True
                stop.set()

        original = self.patient.result
        world, options = varied(original.setup, changes)
        try:
            return train(world, self.algorithm, workers=original.workers, progress=watch, stop=stop, **options)
        except InputError:
            return None
        except Interrupted:
            if not timed_out:
                raise KeyboardInterrupt from None
            return None
        finally:
            self.left -= time.perf_counter() - began if began else 0.0

    def _work(self, changes: Changes) -> float:
        """A run's cost with its grading, in plain steps."""
        settings, summary = self.patient.result.settings, self.patient.summary
        length = changes.get(settings.unit, settings.budget) / settings.budget
        updates = 1 + settings.replay + float(settings.options.get("planning", 0))
        return float(length * (updates * summary.steps + 4 * summary.episodes) + 20 * len(self.patient.world.reward))
