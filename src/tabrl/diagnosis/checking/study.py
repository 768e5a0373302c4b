"""Everything that is worked out about one run, for the detectors and the report."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tabrl.diagnosis.checking.arrays import spread
from tabrl.diagnosis.checking.explanation import Explanation
from tabrl.diagnosis.checking.exploring import Choices
from tabrl.diagnosis.checking.record import Record
from tabrl.diagnosis.checking.rules import explain
from tabrl.diagnosis.checking.run import Run
from tabrl.diagnosis.checking.tables import find_candidates

MOST_RUNS = 12  # from the same line


@dataclass(frozen=True)
class Study:
    run: Run
    explanation: Explanation | None
    doubt: tuple[str, ...] = ()  # other containers that could be the table

    @cached_property
    def choices(self) -> Choices | None:
        return Choices.of(self.run)


class Studies(NamedTuple):
    each: list[Study]
    passed_over: int  # runs of a line that has too many to study
    test_episodes: int


def study_runs(record: Record, table: str | None) -> Studies:
    """An episode belongs to the container whose updates a rule explains, or else to the likeliest that is left."""
    unclaimed = np.zeros(record.steps["episode"].max(initial=0) + 1, bool)
    unclaimed[record.steps["episode"]] = True
    studies, passed_over, unexplained = [], 0, []
    for candidates in find_candidates(record, table):
        free = [candidate for candidate in candidates if unclaimed[candidate.episodes].mean() > 0.5]
        runs = [Run(record, free[index]) for index in spread(len(free), MOST_RUNS)]
        found = [Study(run, explain(run)) for run in runs]
        if any(study.explanation for study in found):
            studies += found
            passed_over += len(free) - len(found)
            unclaimed[np.concatenate([candidate.episodes for candidate in free])] = False
        elif any(map(_could_be_table, runs)):
            unexplained.append((free, runs))
    doubt = tuple(runs[0].name for _, runs in unexplained)
    for free, runs in unexplained:
        episodes = np.concatenate([candidate.episodes for candidate in free])
        if unclaimed[episodes].mean() > 0.5 and (runs[0].pairing or not studies):
            studies += [Study(run, None, tuple(name for name in doubt if name != run.name)) for run in runs]
            unclaimed[episodes] = False
    return Studies(sorted(studies, key=lambda study: study.run.times[0]), passed_over, int(unclaimed.sum()))


def _could_be_table(run: Run) -> bool:
    revisited = len(np.unique(run.updates["key"])) < len(run.updates)
    return bool(revisited and (run.pairing or run.stuck or run.table.likely))
