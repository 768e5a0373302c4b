"""Other ways to read a table, under which it fits its world: another γ, or another order of actions."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.outcomes import expected, following
from tabrl.diagnosis.doctoring.yardstick import SERIOUS, Yardstick
from tabrl.diagnosis.findings import Finding
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import grade
from tabrl.words import number, quoted

MOST_ACTIONS = 7  # to reorder
FEWEST_STATES = 5  # fewer can fit by chance
ORDERS_GRADED = 6


def other_gamma(exam: Exam) -> Iterator[Finding]:
    """Only a table that has converged along its route shows its γ."""
    gained, later = _bellman_terms(exam, exam.visits > 0)
    gammas = _implied_gammas(gained, later)
    if len(gammas) >= 3 and np.ptp(gammas) < 1e-3:
        fitted, gamma = round(float(np.median(gammas)), 3), exam.best.gamma
        if 0 < fitted <= 1 and abs(fitted - gamma) > 2e-3:
            message = f"The values fit γ {fitted:g}, but they were graded at this world's own, {gamma:g}."
            yield Finding("other-gamma", "note", message, fix=f"Add --gamma {fitted:g}.")


def other_action_order(exam: Exam, yardstick: Yardstick, shortfall: float) -> Iterator[Finding]:
    """An order is blamed only if both the policy and the values fit better under it, and one of them by far."""
    world, orders = exam.world, _promising_orders(exam)
    if not len(orders):
        return
    tables = np.stack([exam.q[:, np.argsort(order)] for order in orders])
    grades = grade(world, tables, exam.best.gamma)
    shortfalls = yardstick.shortfalls(tables, grades)
    exams = [Exam(q, exam.best, *found) for q, *found in zip(tables, grades.regret, grades.loops, strict=True)]
    misfits, misfit = np.array([_misfit(each) for each in exams]), _misfit(exam)
    fitting = np.flatnonzero(
        (shortfalls < 0.75 * shortfall) & (misfits < np.where(shortfalls < SERIOUS, 0.92, 0.6) * misfit)
    )
    if fitting.size:
        at = min(fitting, key=lambda at: (misfits[at], shortfalls[at]))
        names = [world.action_name(action) for action in orders[at]]
        own = ", ".join(world.action_name(action) for action in range(world.n_actions))
        message = f"The table fits this world only if its columns mean {', '.join(names)}. The world's order is {own}."
        evidence = f"Read that way, it has regret {number(exams[at].regret)} and scores {number(exams[at].score)}."
        fix = f"Reorder the columns, or add {quoted(['--actions', ','.join(names)])}."
        yield Finding("action-order", "fault", message, evidence=(evidence,), fix=fix)


def _promising_orders(exam: Exam) -> Ints:
    """Those under which the most greedy actions are optimal. An order gives the action that each column stands for."""
    world, decided = exam.world, exam.reachable & ~exam.undecided
    if world.n_actions > MOST_ACTIONS or decided.sum() < FEWEST_STATES or not world.legal[exam.reachable].all():
        return np.empty((0, world.n_actions), np.int64)
    orders = np.array(list(permutations(range(world.n_actions))))[1:]
    agreement = exam.chances[decided].T @ exam.best.optimal_actions[decided]
    return np.asarray(orders[np.argsort(-agreement[np.arange(world.n_actions), orders].sum(axis=1))[:ORDERS_GRADED]])


def _misfit(exam: Exam) -> float:
    """The mean error in Q = r + γ V', at whichever γ suits the table."""
    gained, later = _bellman_terms(exam, exam.reachable & ~exam.undecided)
    gammas = _implied_gammas(gained, later)
    return float(np.abs(gained - np.median(gammas).clip(0, 1) * later).mean()) if gammas.size else np.inf


def _bellman_terms(exam: Exam, states: Bools) -> tuple[Floats, Floats]:
    """Q - r, and V', for the greedy actions in these states."""
    world, pairs = exam.world, (exam.chances > 0) & states[:, None]
    return (exam.q - expected(world, world.reward))[pairs], expected(world, following(world, exam.values))[pairs]


def _implied_gammas(gained: Floats, later: Floats) -> Floats:
    with np.errstate(all="ignore"):
        gammas = gained / later
    return np.asarray(gammas[np.isfinite(gammas)])
