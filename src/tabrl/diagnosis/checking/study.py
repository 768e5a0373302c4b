"""Everything that is worked out about one run, for the detectors and the report."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tabrl.diagnosis.checking.arrays import spread
from tabrl.diagnosis.checking.exploring import Choices
from tabrl.diagnosis.checking.record import Record
from tabrl.diagnosis.checking.rules import Explanation, explain
from tabrl.diagnosis.checking.run import Run
from tabrl.diagnosis.checking.tables import LIKELY_NAME, Candidate, find_rivals

MOST_RUNS = 12  # from the same line
MOST_RIVALS = 6


@dataclass(frozen=True)
class Study:
    run: Run
    explanation: Explanation | None
    doubt: tuple[str, ...] = ()  # other containers that could be the table

    @cached_property
    def choices(self) -> Choices | None:
        return Choices.of(self.run)


def study_runs(record: Record, table: str | None) -> tuple[list[Study], int]:
    """A study of each run, or of a spread of them if there are many, and how many were passed over."""
    by_line: dict[int, list[list[Candidate]]] = {}
    for rivals in find_rivals(record, table):
        by_line.setdefault(int(rivals[0].updates["place"].min()), []).append(rivals)
    studied, passed_over = [], 0
    for runs in by_line.values():
        studies = [_study(record, runs[index]) for index in spread(len(runs), MOST_RUNS)]
        studied += studies
        passed_over += (len(runs) - len(studies)) * any(study.explanation for study in studies)
    tables = [study for study in studied if study.explanation or _could_be_table(study.run)]
    return sorted(tables or studied[:1], key=lambda study: study.run.times[0]), passed_over


def _study(record: Record, rivals: list[Candidate]) -> Study:
    runs = []
    for candidate in rivals[:MOST_RIVALS]:
        runs.append(Run(record, candidate))
        if explanation := explain(runs[-1]):
            return Study(runs[-1], explanation)
    runs.sort(key=lambda run: not _could_be_table(run))
    return Study(runs[0], None, tuple(run.name for run in runs[1:] if _could_be_table(run)))


def _could_be_table(run: Run) -> bool:
    revisited = len(np.unique(run.updates["key"])) < len(run.updates)
    return bool(revisited and (run.pairing or run.stuck or LIKELY_NAME.search(run.name)))
