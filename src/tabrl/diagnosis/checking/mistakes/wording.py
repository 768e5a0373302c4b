"""Findings that show the program's own line, and one of its own steps."""

import numpy as np

from tabrl.diagnosis.checking.explanation import Explanation
from tabrl.diagnosis.checking.record import Array, Place
from tabrl.diagnosis.findings import Finding, Severity


def finding(code: str, severity: Severity, place: Place | None, message: str, fix: str | None, *shown: str) -> Finding:
    if place is None:
        return Finding(code, severity, message, None, shown, fix)
    return Finding(code, severity, message, place.line, (f"{place.file}, line {place.line}: {place.text}", *shown), fix)


def at_update(
    code: str, severity: Severity, explanation: Explanation, lesson: int, target: float, message: str, fix: str | None
) -> Finding:
    """About one update, whose target should have been this."""
    lessons, run = explanation.lessons, explanation.lessons.run
    update = run.updates[lessons.updates[lesson]]
    numbers = explanation.changes.old[lesson], explanation.expected(lesson, target), run.table.stored(update["new"])
    digits = next((digits for digits in range(4, 16) if f"{numbers[1]:.{digits}g}" != f"{numbers[2]:.{digits}g}"), 4)
    values = "The value was {}. Expected {}, but the program wrote {}.".format(*(f"{n:.{digits}g}" for n in numbers))
    place = run.record.places[update["place"]]
    return finding(code, severity, place, message, fix, run.describe(lessons.steps[lesson]), values)


def plainest(explanation: Explanation, targets: Array, among: Array | None = None) -> int:
    """An early update that is far from what these targets give. By default, one that does not end an episode."""
    changes = explanation.changes
    if among is None:
        among = np.flatnonzero(explanation.matched & (changes.inner | ~changes.inner.any()))
    expected = changes.old + explanation.alpha * (targets - changes.old)
    gaps = np.nan_to_num(np.abs(expected - changes.new)[among] / (np.abs(expected) + np.abs(changes.new))[among])
    return int(among[np.argmax(gaps >= min(0.05, gaps.max()))])
