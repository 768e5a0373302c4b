"""Testing advice before giving it, by training again with the change made."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np

from tabrl.agents import Algorithm
from tabrl.diagnosis.doctoring.patient import Patient, troubled
from tabrl.diagnosis.doctoring.suspects import Changes, Standing, Suspect
from tabrl.diagnosis.findings import Finding
from tabrl.errors import InputError
from tabrl.model.arrays import Floats
from tabrl.training import Interrupted, Result, recipe, train
from tabrl.training.attending import Report
from tabrl.training.recipes import as_flags, varied
from tabrl.training.report import number
from tabrl.training.summary import AgentSummary, summarise_agent

RUN_COUNTS = (100, 50, 20, 10)
STEPS_A_SECOND = 10_000_000  # of the time budget, for one trial: a fixed rate gives every machine the same trials
CHANGES_THE_TASK = {"gamma", "time_limit"}  # regret is then another thing, so scores are compared


@dataclass(frozen=True, eq=False)
class Trial:
    """What came of training with some options changed."""

    changes: Changes
    summary: AgentSummary
    shortfalls: Floats
    score: float | None  # the median run's, if the change was to the task
    command: str | None
    python: str

    def to_dict(self) -> dict[str, Any]:
        summary = self.summary
        figures = {"runs": summary.runs, "optimal_runs": summary.optimal_runs, "median_regret": summary.median_regret}
        more = {"error": summary.error.mean if summary.error else None, "score": self.score}
        return {"changes": dict(self.changes), **figures, **more, "command": self.command, "python": self.python}


class Trials:
    """Trains variations of a result, until the time is spent. Time spent compiling does not count."""

    def __init__(self, patient: Patient, algorithm: Algorithm, seconds: float, report: Report) -> None:
        self.patient, self.algorithm, self.seconds, self.report = patient, algorithm, seconds, report
        self.left = seconds
        self.now = self._outcome({}, patient.result)
        self.advice: list[Trial] = []

    def attempt(self, changes: Changes) -> Trial | None:
        """None if there is no time for it, or the algorithm refuses it."""
        affordable = [runs for runs in RUN_COUNTS if runs * self._work(changes) <= self.seconds * STEPS_A_SECOND]
        result = self.retrain({**changes, "runs": affordable[0]}) if affordable else None
        if result is None:
            return None
        began = time.perf_counter()
        trial = self._outcome(changes, result)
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

    def judge(self, suspects: Sequence[Suspect]) -> list[Finding]:
        """The findings that stand, the best cured first. Each suspect's first remedy is tried before any second."""
        tried: list[list[Trial]] = [[] for _ in suspects]
        for turn in range(max((len(suspect.remedies) for suspect in suspects), default=0)):
            solved = any(self._cures(trial) for trials in tried for trial in trials)
            for suspect, trials in zip(suspects, tried, strict=True):
                settled = any(map(self._cures, trials)) or (solved and suspect.standing is Standing.POSSIBLE)
                if turn < len(suspect.remedies) and not settled and (trial := self.attempt(suspect.remedies[turn])):
                    trials.append(trial)
        cures = [min(filter(self._helps, trials), key=self._badness, default=None) for trials in tried]
        cured = sorted(
            ((s, cure) for s, cure in zip(suspects, cures, strict=True) if cure), key=lambda c: self._badness(c[1])
        )
        findings = [self.advise(suspect.finding, cure) for suspect, cure in cured]
        for suspect, trials, cure in zip(suspects, tried, cures, strict=True):
            refuted = suspect.standing is Standing.LIKELY and len(trials) == len(suspect.remedies)
            if cure is None and suspect.standing is not Standing.POSSIBLE and not refuted:
                findings.append(_uncured(suspect, trials))
        return findings + self._together([cure for _, cure in cured])

    def advise(self, finding: Finding, trial: Trial) -> Finding:
        self.advice.append(trial)
        return replace(
            finding,
            fix=f"With {as_flags(trial.changes)}, {self._compared(trial)}.",
            command=trial.command or trial.python,
        )

    def _together(self, cures: Sequence[Trial]) -> list[Finding]:
        if len(cures) < 2 or any(map(self._cures, cures)):
            return []
        changes = {name: value for cure in reversed(cures) for name, value in cure.changes.items()}
        trial = None if changes == cures[0].changes else self.attempt(changes)
        if trial is None or not self._helps(trial, cures[0]):
            return []
        return [self.advise(Finding("together", "note", "These changes do more together than any does alone."), trial)]

    def _helps(self, trial: Trial, before: Trial | None = None) -> bool:
        """By a good deal, and by more than luck would."""
        before = before or self.now
        if trial.score is not None and before.score is not None:
            return trial.score - before.score > 0.02 * abs(before.score)
        gain = before.shortfalls.mean() - trial.shortfalls.mean()
        noise = np.sqrt(sum(each.shortfalls.var() / len(each.shortfalls) for each in (before, trial)))
        return bool(gain > max(before.shortfalls.mean() / 3, 2 * noise))

    def _cures(self, trial: Trial) -> bool:
        return self._helps(trial) and not troubled(trial.shortfalls)

    def _badness(self, trial: Trial) -> float:
        return float(trial.shortfalls.mean())

    def _compared(self, trial: Trial) -> str:
        after, before = trial.summary, self.now.summary
        if after.error and before.error:
            return f"the error is {number(after.error.mean)}, against {number(before.error.mean)} now"
        if trial.score is not None:
            return f"the median run scores {number(trial.score)}, against {number(self.now.score)} now"
        count = f"{before.optimal_runs:,}" + ("" if before.runs == after.runs else f" of {before.runs:,}")
        optimal = f"{after.optimal_runs} of {after.runs} runs end optimal, against {count} now"
        regret = f"the median regret is {number(after.median_regret)}, against {number(before.median_regret)} now"
        looping = (
            f"{after.looping_runs} of {after.runs} runs loop, against {before.looping_runs:,} of {before.runs:,} now"
        )
        if 2 * (after.optimal_runs or 0) > after.runs:
            return optimal
        return f"{regret}, and {looping}" if before.looping_runs and self._mostly_loops() else regret

    def _mostly_loops(self) -> bool:
        return 4 * (self.now.summary.looping_runs or 0) > self.now.summary.runs

    def _outcome(self, changes: Changes, result: Result) -> Trial:
        summary, patient = summarise_agent(result), Patient(result, result.world)  # type: ignore[arg-type]
        scored = (not changes or changes.keys() & CHANGES_THE_TASK) and patient.exam
        how = recipe(self.patient.result, self.algorithm, **changes, runs=result.settings.runs)
        shortfalls = self.patient.shortfalls if result is self.patient.result else self.patient.measure(result)
        return Trial(changes, summary, shortfalls, scored.score if scored else None, how.command, how.python)

    def _work(self, changes: Changes) -> float:
        """A run's cost, in plain steps, with its grading."""
        settings, summary, world = self.patient.result.settings, self.patient.summary, self.patient.world
        length = changes.get(settings.unit, settings.budget) / settings.budget
        updates = 1 + settings.replay + float(settings.options.get("planning", 0))
        return float(length * (updates * summary.steps + 4 * summary.episodes) + 20 * len(world.reward))


def _uncured(suspect: Suspect, trials: Sequence[Trial] = ()) -> Finding:
    finding = suspect.finding
    if not suspect.remedies:
        return finding
    failed = "; ".join(as_flags(trial.changes) for trial in trials)
    return replace(
        finding, fix=f"{finding.fix} " + (f"(Tried, and not enough: {failed}.)" if failed else "(Not tested.)")
    )


def untested(suspects: Sequence[Suspect]) -> list[Finding]:
    return [_uncured(suspect) for suspect in suspects if suspect.standing is not Standing.POSSIBLE]
