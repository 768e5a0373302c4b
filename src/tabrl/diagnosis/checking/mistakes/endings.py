"""Mistakes at the last step of an episode."""

import numpy as np

from tabrl.diagnosis.checking.arrays import commonest
from tabrl.diagnosis.checking.explanation import Explanation
from tabrl.diagnosis.checking.fitting import CLEAR
from tabrl.diagnosis.checking.mistakes.wording import at_update, finding, plainest
from tabrl.diagnosis.checking.record import Array
from tabrl.diagnosis.findings import Finding, Severity
from tabrl.words import many


def bootstraps_past_end(explanation: Explanation) -> Finding | None:
    # A wrong future is wrong at the last step too, and putting it right may cure both.
    if not explanation.looks_one_step or explanation.reading.mistake in ("wrong-next-state", "argmax-as-value"):
        return None
    lessons = explanation.lessons
    overshot = lessons.run.terminated[lessons.steps] & ~explanation.without_future
    overshot &= explanation.changes.new != explanation.bare_rewards
    guilty = np.flatnonzero(overshot & (explanation.with_future | _added_a_table_value(explanation, overshot)))
    if len(guilty) == 0 or len(guilty) < overshot.sum() / 2:
        return None
    message = (
        f"Nothing follows a terminated step, yet the target still adds the next state's value. That changed "
        f"{many(len(guilty), 'update')}."
    )
    fix = "When `terminated` is true, the target is the reward alone."
    lesson = plainest(explanation, explanation.bare_rewards, guilty)
    return at_update(
        "bootstraps-past-end", "fault", explanation, lesson, explanation.bare_rewards[lesson], message, fix
    )


def truncation_as_end(explanation: Explanation) -> Finding | None:
    if not explanation.looks_one_step or explanation.reading.mistake == "argmax-as-value":
        return None
    lessons, run = explanation.lessons, explanation.lessons.run
    targets = explanation.targets[:, 0]
    severity: Severity = "fault"
    cut = run.truncated[lessons.steps]
    fix = "End the episode on `terminated or truncated`, but leave the future out of the target only on `terminated`."
    if not cut.any():
        goes_on_from_there = np.isin(run.steps["after"], run.steps["after"][~run.ends])
        severity, cut = "note", (run.maybe_timed_out & goes_on_from_there)[lessons.steps]
        fix = "Have step() tell a time limit apart from a true ending, and keep the future in the target at the limit."
    if not (cut & explanation.without_future).any():
        return None
    left_out = cut & explanation.without_future & ~explanation.with_future
    guilty = np.flatnonzero(left_out & ~np.isnan(targets))
    if len(guilty) == 0:
        # Where the future may have been zero, as in an unknown row, it takes many steps with no exception.
        own = lessons.rows(own=True)
        likely = explanation.bare_rewards + explanation.fit.gamma * own.max(axis=1)
        targets = np.where(np.isnan(targets) & (own != 0).all(axis=1), likely, targets)
        guilty = np.flatnonzero(cut & (np.abs(targets - explanation.bare_rewards) > CLEAR * explanation.changes.noise))
        if len(guilty) < 10 or not explanation.without_future[guilty].all():
            return None
    if severity == "note" and len(guilty) < 3:
        return None
    message = (
        "A time limit stops the episode, but the state still has a future, and the target leaves it out. That changed "
        f"{many(len(guilty), 'update')}."
    )
    lesson = plainest(explanation, targets, guilty)
    return at_update("truncation-as-end", severity, explanation, lesson, targets[lesson], message, fix)


def last_step_skipped(explanation: Explanation) -> Finding | None:
    run, rewards = explanation.lessons.run, explanation.rewards
    final = np.flatnonzero(run.terminated)
    steps = explanation.lessons.steps
    learns_from_the_rest = explanation.looks_one_step and len(steps) >= 0.9 * (~run.ends).sum()
    if len(final) < 5 or run.terminated[steps].any() or not learns_from_the_rest:
        return None
    lost = final[(rewards[final] != 0) & (rewards[final] != commonest(rewards[~run.ends]))]
    message = (
        f"The step that ends an episode never updates the table, so its reward is not learned ({len(final):,} times)."
    )
    fix = "Update the table before leaving the loop, with the reward alone as the target."
    # A program may set that cell outright in a way that is not seen, so look at what it holds.
    cells = run.final_rows[run.state[lost], run.action[lost]]
    severity: Severity = "fault" if (cells != rewards[lost]).any() else "note"
    return finding("last-step-skipped", severity, run.place, message, fix, run.describe(np.r_[lost, final][0]))


def _added_a_table_value(explanation: Explanation, suspects: Array) -> Array:
    """Where the next row is not known: whether the target is the reward plus γ times some value of the table."""
    run, changes = explanation.lessons.run, explanation.changes
    found = np.zeros(len(suspects), bool)
    unknown = np.flatnonzero(suspects & np.isnan(explanation.targets).all(axis=1))
    if len(unknown) == 0 or changes.precision > 1e-9:
        return found
    values = np.unique(np.r_[changes.new, changes.old, *(list(side.values()) for side in run.table.values)])
    futures = ((explanation.written_targets - explanation.bare_rewards) / explanation.fit.gamma)[unknown]
    slack = (changes.noise / explanation.alpha)[unknown]
    near = np.searchsorted(values, futures + slack) > np.searchsorted(values, futures - slack)
    found[unknown] = near & (np.abs(futures) > CLEAR * slack)
    return found
