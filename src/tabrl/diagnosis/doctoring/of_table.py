"""The diagnosis of a table, of whose training nothing is known."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tabrl.diagnosis.doctoring import readings, table_causes
from tabrl.diagnosis.doctoring.diagnosis import Diagnosis
from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.verdicts import safe_route, unexplained
from tabrl.diagnosis.doctoring.world_causes import gamma_too_small, goal_out_of_reach
from tabrl.diagnosis.doctoring.yardstick import SERIOUS, SLIGHT, USUAL_EPSILON, Yardstick
from tabrl.diagnosis.findings import Finding, any_fault, faults_first
from tabrl.diagnosis.tables import EMPTY
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import grade, reachable, solve
from tabrl.words import many


def diagnose_table(given: Floats, world: MDP, gamma: float | None) -> Diagnosis:
    # pandas and spreadsheets pass over an empty cell in choosing the best action. A row of them was never seen.
    empty = (given == EMPTY) & world.legal
    passed_over = empty & (empty != world.legal).any(axis=1, keepdims=True)
    q, trusted = _tidied(np.select([passed_over, given == EMPTY], [-np.inf, np.nan], given), world)
    if (broken := np.argwhere(world.legal & ~np.isfinite(q))).size:
        best = solve(world, gamma)
        return Diagnosis("The table", world, best.gamma, (_not_finite(q, world, broken),), best=best)
    grades = grade(world, q[None], gamma)
    exam, yardstick = Exam(q, grades.best, float(grades.regret[0]), bool(grades.loops[0])), Yardstick(grades.best)
    shares = yardstick.shortfalls(q[None], grades)
    # Whoever made the table may have been aiming at the best policy while exploring.
    strict, shortfall = float(shares[0]), float(yardstick.allowing_for(USUAL_EPSILON, q[None], grades, shares)[0])
    causes = list(_findings(exam, yardstick, shortfall, trusted, gamma is not None, bool(grades.optimal[0])))
    if count := int(passed_over[exam.reachable].sum()):
        message = f"The table has {many(count, 'empty cell')} beside others with values. Their actions are never taken."
        causes.append(Finding("empty-cells", "note", message, fix="If an empty cell means 0, fill it in."))
    if not any_fault(causes):
        causes += [unexplained(exam)] if shortfall > SERIOUS else safe_route(exam, shortfall, strict, USUAL_EPSILON)
    return Diagnosis("The table", world, exam.best.gamma, faults_first(causes), best=exam.best, exam=exam)


def _findings(
    exam: Exam, yardstick: Yardstick, shortfall: float, trusted: Bools, gamma_is_known: bool, optimal: bool
) -> Iterator[Finding]:
    world, falls_short = exam.world, shortfall > SERIOUS
    yield from (suspect.finding for suspect in goal_out_of_reach(world))
    if shortfall > SLIGHT and table_causes.is_flat(exam):
        value = exam.values[world.start.argmax()]
        cause = "No reward was ever seen, or no update reached it" if value == 0 else "No update reached it"
        message = f"Every value in the table is {value:g}, so it acts at random. {cause}."
        fix = "Break ties at random, explore for longer, and keep the table in floats."
        yield Finding("no-reward", "fault" if falls_short else "note", message, fix=fix)
        return
    if falls_short and (reordered := list(readings.other_action_order(exam, yardstick, shortfall))):
        yield from reordered
        return
    if exam.loops and not optimal:
        yield table_causes.loop(exam, yardstick, "The greedy policy", falls_short)
    unused = exam.q[trusted & world.legal & ~exam.reachable[:, None]]  # these still show how the table began
    yield from table_causes.impossible_values(exam, trusted, unused, gamma_is_known, falls_short)
    for suspect in gamma_too_small(exam):
        yield suspect.finding if gamma_is_known else replace(suspect.finding, severity="note")
    if not gamma_is_known:
        yield from readings.other_gamma(exam)
    if shortfall > SLIGHT:
        initial = float(unused[0]) if unused.size and np.ptp(unused) == 0 else 0.0
        yield from table_causes.barely_explored(exam, initial, None, falls_short)


def _tidied(given: Floats, world: MDP) -> tuple[Floats, Bools]:
    """The table as grading needs it, and which entries are its owner's own.

    People leave states that they never saw blank, and rule an action out with -inf. Neither is a fault.
    """
    unused = ~reachable(world)[:, None] & ~np.isfinite(given)
    blank = np.asarray((np.isnan(given) | ~world.legal).all(axis=1, keepdims=True))
    if blank[world.start > 0].all():  # training has surely been there
        blank = np.zeros_like(blank)
    q = np.where(unused | blank, 0.0, given)
    finite = np.isfinite(q) & world.legal
    ruled_out = np.isneginf(q) & finite.any(axis=1, keepdims=True)
    q[ruled_out] = -2 * np.abs(q[finite]).max(initial=0).clip(1, 1e300)
    return np.where(world.legal, q, -np.inf), np.isfinite(given)


def _not_finite(q: Floats, world: MDP, broken: Ints) -> Finding:
    state, action = broken[0].tolist()
    message = (
        f"The value of {table_causes.named_pair(world, state, action)} is {q[state, action]}, so there is no greedy "
        f"policy to grade. Values that are missing or not finite: {len(broken):,}."
    )
    fix = "If they blew up, check that α is at most 1 and that the update subtracts the old value."
    return Finding("diverged", "fault", message, fix=fix)
