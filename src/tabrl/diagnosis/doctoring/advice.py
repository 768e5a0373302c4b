"""Deciding between suspects by trying their remedies, and saying what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tabrl.diagnosis.doctoring.patient import troubled
from tabrl.diagnosis.doctoring.suspects import Certainty, Suspect
from tabrl.diagnosis.doctoring.trials import Trial, Trials
from tabrl.diagnosis.doctoring.yardstick import SERIOUS, SLIGHT
from tabrl.diagnosis.findings import Finding
from tabrl.training.recipes import as_flags
from tabrl.words import number

type Verdict = tuple[list[Finding], list[Trial]]  # the findings that stand, and the trials that they quote


@dataclass
class Case:
    suspect: Suspect
    tried: list[Trial] = field(default_factory=list)
    best: Trial | None = None  # of those that helped

    @property
    def cured(self) -> bool:
        return self.best is not None and not troubled(self.best.shortfalls)

    @property
    def guessed(self) -> bool:
        return self.suspect.certainty is Certainty.POSSIBLE

    @property
    def stands_without_help(self) -> bool:
        refuted = self.suspect.certainty is Certainty.LIKELY and len(self.tried) == len(self.suspect.remedies)
        return not (self.guessed or refuted)

    def rank(self) -> tuple[bool, bool, float]:
        assert self.best
        return not self.cured, self.cured and self.guessed, 0.0 if self.cured else self.best.shortfall


def untested(suspects: Sequence[Suspect]) -> list[Finding]:
    return [_unhelped(case) for case in map(Case, suspects) if not case.guessed]


def tested(suspects: Sequence[Suspect], trials: Trials, now: Trial) -> Verdict:
    """What helped most comes first. A guess that helped less than something else is only a note."""
    cases = [Case(suspect) for suspect in suspects]
    _try_remedies(cases, trials, now)
    helped = sorted((case for case in cases if case.best), key=Case.rank)
    findings, advice = [], []
    for case in helped:
        assert case.best
        if case.guessed and case is not helped[0]:
            if not case.cured:
                continue
            findings.append(_advised(replace(case.suspect.finding, severity="note"), case.best, now))
        else:
            findings.append(_advised(case.suspect.finding, case.best, now))
        advice.append(case.best)
    if len(helped) > 1 and not helped[0].cured and (both := _together(helped[:2], trials)):
        findings.append(_advised(Finding("together", "note", "Two changes do more than either alone."), both, now))
        advice.insert(0, both)
    return findings + [_unhelped(case) for case in cases if not case.best and case.stands_without_help], advice


def _try_remedies(cases: Sequence[Case], trials: Trials, now: Trial) -> None:
    """Every suspect's first remedy is tried before any second. Once there is a cure, guesses are left untried."""
    for turn in range(max((len(case.suspect.remedies) for case in cases), default=0)):
        for case in cases:
            solved = any(other.cured for other in cases)
            spared = case.cured or (solved and (case.guessed or case.best is not None or turn > 1))
            if turn < len(case.suspect.remedies) and not spared:
                trial = trials.attempt(case.suspect.remedies[turn])
                case.tried += [trial] if trial else []
                if trial and trial.beats(now) and (case.best is None or trial.shortfall < case.best.shortfall):
                    case.best = trial


def _together(cases: Sequence[Case], trials: Trials) -> Trial | None:
    first, second = (case.best for case in cases)
    assert first and second
    changes = {**second.changes, **first.changes}
    both = trials.attempt(changes) if changes != first.changes else None
    return both if both and both.beats(first) else None


def _advised(finding: Finding, trial: Trial, now: Trial) -> Finding:
    fix = f"With {as_flags(trial.changes)}, {_compared(trial, now)}."
    return replace(finding, fix=fix, command=trial.to_paste)


def _compared(trial: Trial, now: Trial) -> str:
    """The figure that shows the gain best."""

    def counts(what: str, after: int, before: int) -> str:
        among = "" if now.runs == trial.runs else f" of {now.runs:,}"
        return f"{after} of {trial.runs} runs {what}, against {before:,}{among} now"

    def figures(what: str, after: float | None, before: float | None) -> str:
        return f"{what} {number(after)}, against {number(before)} now"

    if trial.optimal_runs is None or trial.looping_runs is None:
        return figures("the error is", trial.error, now.error)
    optimal, looping = now.optimal_runs or 0, now.looping_runs or 0
    if "gamma" in trial.changes:
        return figures("the median run scores", trial.score, now.score)
    if trial.optimal_runs / trial.runs > max(0.5, optimal / now.runs):
        return counts("end optimal", trial.optimal_runs, optimal)
    if "time_limit" in trial.changes:
        return f"the goal is in reach, and the median run scores {number(trial.score)}"
    if looping / now.runs > max(0.25, 2 * trial.looping_runs / trial.runs):
        return counts("loop", trial.looping_runs, looping)
    if (trial.median_regret or 0) < 0.9 * (now.median_regret or 0):
        return figures("the median regret is", trial.median_regret, now.median_regret)
    if trial.runs_short(SERIOUS) / trial.runs < now.runs_short(SERIOUS) / now.runs:
        return counts("fall far short", trial.runs_short(SERIOUS), now.runs_short(SERIOUS))
    return counts("fall short", trial.runs_short(SLIGHT), now.runs_short(SLIGHT))


def _unhelped(case: Case) -> Finding:
    finding, failed = case.suspect.finding, "; ".join(as_flags(trial.changes) for trial in case.tried)
    if not case.suspect.remedies:
        return finding
    return replace(finding, fix=f"{finding.fix} ({f'No clear gain from {failed}' if failed else 'Not tested'}.)")
