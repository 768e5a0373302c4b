"""Notes on what could not be checked. They accuse nobody, but a program that has one has not been passed."""

from collections.abc import Sequence

import numpy as np

from tabrl.diagnosis.checking.explanation import FEWEST_CHANGES, Explanation
from tabrl.diagnosis.checking.lessons import DIVERGED
from tabrl.diagnosis.checking.mistakes.wording import at_update, finding
from tabrl.diagnosis.checking.record import Record
from tabrl.diagnosis.checking.study import Study
from tabrl.diagnosis.findings import Finding
from tabrl.words import many

RULES = "q-learning, sarsa, expected-sarsa, double-q or monte-carlo"
UNVERIFIED = {
    "wrong-formula",
    "unidentified",
    "unexplained-updates",
    "ignores-future",
    "rewards-scaled",
    "prefers-worst",
    "table-forgotten",
    "could-not-run",
}


def nothing_to_check(record: Record) -> Finding:
    if len(record.steps):
        message = f"The program took {many(len(record.steps), 'step')}, but no table of values was seen to change."
        fix = "Update a table by assigning to one cell, as in `Q[state][action] = ...`."
    else:
        message = "The program ran, but no call of an environment's step() was seen."
        fix = "Call the training code, and have step(action) return the next state, the reward and whether it ended."
    return finding("unidentified", "note", None, f"{message} So it has not been shown to be correct.", fix)


def unidentified(study: Study) -> Finding:
    run = study.run
    changed = np.flatnonzero(run.updates["new"] != np.nan_to_num(run.updates["old"]))
    if len(changed) < 3 * FEWEST_CHANGES:
        message = f"Only {many(len(changed), 'update')} changed {run.name}: too few to tell the rule."
        return finding("unidentified", "note", run.place, message, "Train for longer, and check again.")
    message = f"The updates to {run.name} are not those of {RULES}. That may be another method, or a mistake."
    early = changed[: 10 * FEWEST_CHANGES]  # while the numbers are still easy to work with
    update = early[len(early) // 2]
    values = "After it, a value went from {:.6g} to {:.6g}.".format(*run.updates[["old", "new"]][update])
    fix = "Work that update out by hand from your formula."
    if study.doubt:
        fix += f" If the table is really {' or '.join(study.doubt)}, say so with --table."
    return finding("unidentified", "note", run.place, message, fix, run.describe(run.latest[update]), values)


def prefers_worst(study: Study) -> Finding | None:
    if not (study.explanation and study.choices and study.choices.favours_the_worst()):
        return None
    if reward_changed(study.explanation):  # they may be costs
        return None
    message = "The agent nearly always takes the action with the lowest value."
    fix = "If that is not meant, choose with argmax and not argmin."
    return finding("prefers-worst", "note", None, message, fix)


def table_forgotten(studies: Sequence[Study]) -> Finding | None:
    """A task with no end may rightly have one episode for each run, but then they are all as long."""
    runs = [study.run for study in studies]
    if len(runs) < 10 or any(run.n_episodes > 1 for run in runs) or len({len(run.steps) for run in runs}) < 3:
        return None
    message = f"Every episode starts with a fresh {runs[0].name}, so nothing that it learns is kept."
    fix = "If that is not meant, make the table once, before the loop over episodes."
    return finding("table-forgotten", "note", runs[0].place, message, fix)


def unexplained_updates(explanation: Explanation) -> Finding | None:
    run, strays = explanation.lessons.run, explanation.unexplained
    rule = explanation.reading.rule
    if len(strays):
        lesson = int(strays[0])
        ended = explanation.looks_one_step and run.terminated[explanation.lessons.steps[lesson]]
        target = explanation.bare_rewards[lesson] if ended else explanation.targets[lesson, 0]
        message = f"{rule} does not account for {many(len(strays), 'update')}. That may be by design."
        return at_update("unexplained-updates", "note", explanation, lesson, target, message, None)
    changed = (np.abs(run.updates["new"]) < DIVERGED) & (run.updates["new"] != run.updates["old"])
    extra = changed.sum() - changed[explanation.lessons.updates].sum()
    if extra > 0.01 * len(run.updates):
        message = f"There are {many(extra, 'more update')} than {rule} makes, as with replay. They were not checked."
        return finding("unexplained-updates", "note", run.place, message, None)
    return None


def reward_changed(explanation: Explanation) -> Finding | None:
    run, steps = explanation.lessons.run, explanation.lessons.steps
    paid, used = run.steps["reward"], explanation.rewards
    changed = steps[~np.isclose(paid, used)[steps]]
    if len(changed) == 0 or not explanation.fit.sensible:
        return None
    step = changed[0]
    shown = run.describe(step), f"The update takes the reward to be {used[step]:.4g}."
    if not explanation.named_rewards and np.allclose((used * paid[step])[steps], (paid * used[step])[steps], atol=1e-3):
        message = f"Every reward counts {used[step] / paid[step]:.3g} times in the updates."
        fix = "If that is not meant, check the brackets: `Q += alpha * (reward + gamma * future - Q)`."
        return finding("rewards-scaled", "note", run.place, message, fix, *shown)
    message = "The program learns from rewards of its own making. The updates were checked against those."
    return finding("reward-changed", "note", run.place, message, None, *shown)


def ignores_future(explanation: Explanation) -> Finding | None:
    if explanation.fit.gamma != 0:
        return None
    message = "The target is the reward alone, as if γ were 0, so the agent cannot learn about later rewards."
    fix = "If that is not meant, check that the future is left out only when the episode has terminated."
    return finding("ignores-future", "note", explanation.lessons.run.place, message, fix)
