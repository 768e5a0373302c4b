"""Checking one program, from start to finish."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tabrl.diagnosis.checking.mistakes import find_in_program, find_in_run
from tabrl.diagnosis.checking.report import Check, Learner
from tabrl.diagnosis.checking.running import watch
from tabrl.diagnosis.checking.schedules import alpha_of
from tabrl.diagnosis.checking.standing import has_model, stand
from tabrl.diagnosis.checking.study import Study, study_runs
from tabrl.diagnosis.findings import Finding, any_fault, faults_first

MOST_GRADED = 4


@dataclass(frozen=True)
class Options:
    table: str | None
    arguments: Sequence[str]
    max_steps: int
    max_seconds: float
    grade: bool


def check_program(path: Path, options: Options) -> Check:
    record = watch(path, options.arguments, options.max_steps, options.max_seconds)
    with np.errstate(all="ignore"):  # a faulty table may hold any number
        studies, passed_over, tests = study_runs(record, options.table)
        found = [*find_in_run(study) for study in studies]
        learners = _learners(studies, found, options.grade)
    if any(learner.rule for learner in learners):
        # A run that was stopped or had no luck says nothing against a line that other runs have identified.
        lines = {learner.line for learner in learners if learner.rule}
        learners = [learner for learner in learners if learner.rule or learner.line not in lines]
        found = [each for each in found if not (each.code == "unidentified" and each.line in lines)]
    found += find_in_program(record, studies, cause_known=any_fault(found))
    once_each = {(finding.code, finding.evidence[:1]): finding for finding in reversed(faults_first(found))}
    findings = faults_first(reversed(once_each.values()))
    return Check(str(path), tuple(learners), findings, tests, passed_over, tuple(record.imported))


def _learners(studies: Sequence[Study], found: Sequence[Finding], grade: bool) -> list[Learner]:
    """Runs of one line with the same rule and settings are one learner, which is graded by its longest run."""
    alike: dict[tuple[object, ...], list[tuple[Learner, Study]]] = {}
    for study in studies:
        learner = _learner(study)
        alike.setdefault((learner.line, learner.rule, learner.alpha, learner.gamma), []).append((learner, study))
    inverted = any(finding.code == "epsilon-inverted" for finding in found)
    learners: list[Learner] = []
    for runs in alike.values():
        learner, study = max(reversed(runs), key=lambda run: run[0].episodes)
        worth_grading = bool(learner.rule or any_fault(found)) and has_model(study.run)
        graded = grade and len(learners) < MOST_GRADED and worth_grading
        matched, updates = sum(each.matched for each, _ in runs), sum(each.updates for each, _ in runs)
        standing = stand(study, inverted) if graded else None
        learners.append(replace(learner, matched=matched, updates=updates, runs=len(runs), standing=standing))
    return learners


def _learner(study: Study) -> Learner:
    run, explanation = study.run, study.explanation
    if explanation is None:
        return Learner(run.name, run.place.line, None, None, None, None, 0, len(run.updates), run.n_episodes)
    fit = explanation.fit
    return Learner(
        table=run.name,
        line=run.place.line,
        rule=explanation.reading.rule,
        alpha=fit.alpha,
        alpha_schedule=alpha_of(explanation)[0],
        gamma=fit.gamma,
        matched=int((explanation.as_the_rule_says & explanation.checkable).sum()),
        updates=int(explanation.checkable.sum()),
        episodes=run.n_episodes,
    )
