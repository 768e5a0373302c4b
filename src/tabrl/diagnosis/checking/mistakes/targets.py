"""Mistakes in the update itself."""

import numpy as np

from tabrl.diagnosis.checking.explanation import Explanation, lesser_draws
from tabrl.diagnosis.checking.lessons import PRECISION
from tabrl.diagnosis.checking.mistakes.wording import at_update, finding, plainest
from tabrl.diagnosis.checking.study import Study
from tabrl.diagnosis.findings import Finding
from tabrl.words import many

WRONG_TARGETS = {
    "last-visit": (
        "When an episode takes the same action in the same state twice, the program keeps the return from the last "
        "time. Going backward, the first visit that it meets is the latest. That hides the cost of going in circles.",
        "Note the first step of each state and action on the way forward, and update only at that step.",
    ),
    "wrong-next-state": (
        "The target reads the row of the state that the agent has just left, so no value can pass between states.",
        "In the target, read the row of the state that step() returned: Q[next_state], not Q[state].",
    ),
    "argmax-as-value": (
        "The target uses the number of the best next action, not its value.",
        "In the target, use max where it has argmax.",
    ),
    "sarsa-action-redrawn": (
        "The target uses one next action, and then the agent draws another and takes that. Sarsa needs them the same.",
        "Choose the first action before the loop. After each update, set `action = next_action`.",
    ),
}


def wrong_target(explanation: Explanation) -> Finding | None:
    mistake = explanation.reading.mistake
    if mistake is None:
        return None
    targets = explanation.corrected.targets[:, 0]
    lesson = plainest(explanation, targets, lesser_draws(explanation) if mistake == "sarsa-action-redrawn" else None)
    return at_update(mistake, "fault", explanation, lesson, targets[lesson], *WRONG_TARGETS[mistake])


def missing_subtraction(explanation: Explanation) -> Finding | None:
    if explanation.fit.subtracts:
        return None
    targets = explanation.written_targets
    lesson = plainest(explanation, targets)
    message = "The update adds α × target, without taking away the old value, so values pile up and never settle."
    fix = "Write `Q[state][action] += alpha * (target - Q[state][action])`."
    return at_update("missing-subtraction", "fault", explanation, lesson, targets[lesson], message, fix)


def wrong_formula(explanation: Explanation) -> Finding | None:
    if explanation.fit.sensible:
        return None
    fit, run = explanation.fit, explanation.lessons.run
    alpha = "" if fit.alpha is None else f"α {fit.alpha:g} and "
    message = f"The updates are exactly those of {alpha}γ {fit.gamma:g}, but both must lie between 0 and 1."
    fix = "Check the signs and brackets against `Q[state][action] += alpha * (target - Q[state][action])`."
    self_play = fit.gamma < 0 and run.environment.gym_options is None  # where the next state is the opponent's
    return finding("wrong-formula", "note" if self_play else "fault", run.place, message, fix)


def shared_rows(study: Study) -> Finding | None:
    run = study.run
    # A rule that fits takes the rows to be separate, so they were while it learned.
    if not run.table.shares_rows or (study.explanation and not run.stuck):
        return None
    message = f"The rows of {run.name} are one and the same object, so an update in one state changes the others too."
    fix = "Make a new row for each state, as in `[[0.0] * 4 for _ in range(16)]`, or use `np.zeros((16, 4))`."
    return finding("shared-rows", "fault", run.place, message, fix)


def integer_table(study: Study) -> Finding | None:
    run = study.run
    given, kept = run.updates["new"], run.table.stored(run.updates["new"])
    if not np.array_equal(kept, kept.round()):
        return None
    fix = "Make it a table of floats: use `dtype=float`, or fill it with 0.0 and not 0."
    for hint in run.hints("unrounded"):
        if run.record.places[hint.place].line == run.place.line:
            unrounded = hint.at_writes(run.updates["order"])
            given = np.where(np.abs(unrounded - kept) < 1, unrounded, np.nan_to_num(run.updates["old"]) + unrounded)
            fix = "Do not round the update."
    lost = np.flatnonzero((np.abs(given - kept) > 1e-6) & (np.abs(given) < 1e6))
    if len(lost) == 0 or run.table.dtype in PRECISION:
        return None
    first = lost[0]
    message = f"{run.name} keeps only whole numbers, so {many(len(lost), 'update')} lost the fraction."
    old = np.nan_to_num(run.updates["old"][first])
    values = f"The value was {old:g}. Expected {given[first]:.4g}, but the table kept {kept[first]:g}."
    return finding("integer-table", "fault", run.place, message, fix, run.describe(run.latest[first]), values)
