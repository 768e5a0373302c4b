"""Mistakes in how the agent moves through its episodes."""

import re

import numpy as np

from tabrl.diagnosis.checking.arrays import commonest, decides
from tabrl.diagnosis.checking.exploring import ENOUGH_CHOICES
from tabrl.diagnosis.checking.mistakes.wording import finding
from tabrl.diagnosis.checking.record import Place
from tabrl.diagnosis.checking.run import Run
from tabrl.diagnosis.checking.study import Study
from tabrl.diagnosis.checking.watching.spelling import mentions_epsilon
from tabrl.diagnosis.findings import Finding, Severity
from tabrl.words import many

HEAVY = 0.75  # a steady ε above this is seldom meant
COMPARED_TO_GREED = re.compile(r"^[^#]*([<>]=? *[\w.]*(greed|exploit)|(greed|exploit)\w* *[<>])", re.I)


def state_not_advanced(study: Study) -> Finding | None:
    run = study.run
    if not run.stuck:
        return None
    opening = run.steps["before"][run.first][run.episode]
    step = int(np.argmax(~run.last & (run.steps["after"] != opening)))
    message = "The agent moves, but the program's state never does: every update goes to the episode's first state."
    shown = run.describe(step), "Expected the next update in the row of that next state, but it went to the same row."
    fix = "End each pass of the loop with `state = next_state`."
    return finding("state-not-advanced", "fault", run.place, message, fix, *shown)


def state_advanced_early(study: Study) -> Finding | None:
    run = study.run
    if not run.early:
        return None
    message = "Each update goes to the row of the state that the step led to, not the one where the action was taken."
    step = int(np.argmax(run.steps["after"] != run.steps["before"]))
    fix = "Set `state = next_state` after the update. If step() alters and returns one list, return a copy of it."
    return finding("state-advanced-early", "fault", run.place, message, fix, run.describe(step))


def never_reset(study: Study) -> Finding | None:
    run = study.run
    steps = run.steps
    over = steps["terminated"] | steps["truncated"]
    over_again, ending = over & np.r_[False, over[:-1]], int(over.argmax())
    if run.n_episodes > 1 or over_again.sum() < 20:
        return None
    if run.environment.gym_options is None:
        # A world of the program's own may start itself again, so it must be seen to stay where it ended.
        stays = steps["terminated"] & (steps["before"] == steps["after"]) & (steps["after"] != steps["before"][0])
        stranded = (over_again & stays).mean() > 0.5
    else:
        # Stepping on past a time limit is harmless, unless leaving the loop each time leaves the state behind.
        moves_on = (steps["before"] != steps["after"])[ending:].sum() >= 10
        left_behind = moves_on and len(set(run.cell_state[run.latest > ending])) == 1
        stranded = left_behind or steps["terminated"][:-1].any()
    if not stranded:
        return None
    message = f"The episode ended, and the program took {many(len(steps) - ending - 1, 'more step')} in it."
    fix = "Call reset() at the start of every episode, inside the loop."
    return finding("never-reset", "fault", _step_place(run), message, fix, run.describe(ending))


def update_outside_loop(study: Study) -> Finding | None:
    run = study.run
    last = run.steps[run.last][run.episode[run.latest]]
    once_each = len(run.updates) == run.n_episodes >= 20 and run.last[run.latest].all()
    if not (once_each and run.table.likely and len(run.steps) > 3 * run.n_episodes and len(run.actions) > 1):
        return None
    if run.stuck or decides(last["action"], run.cell_action) < 1 or decides(run.cell_action, last["action"]) < 1:
        return None
    message = "Only the last step of each episode updates the table, so nothing is learned from the others."
    fix = "Indent the update, so that it is inside the loop over steps."
    return finding("update-outside-loop", "fault", run.place, message, fix, run.describe(run.latest[0]))


def no_reward(study: Study) -> Finding | None:
    run = study.run
    unchanged = (run.updates["new"] == np.nan_to_num(run.updates["old"])).all()
    if run.steps["reward"].any() or not unchanged or run.stuck or len(run.steps) < 100:
        return None
    actions, counts = np.unique(run.steps["action"], return_counts=True)
    share, even = counts.max() / counts.sum(), 1 / max(len(actions), 2)
    never = f"No reward was seen in {many(run.n_episodes, 'episode')}, so every value is still tied."
    if share < even + 0.05 + 4 * np.sqrt(even / counts.sum()):
        return finding("no-reward", "note", None, never, "Train for longer, or allow longer episodes.")
    favourite = run.record.things[actions[counts.argmax()]]
    message = f"{never} A tie always goes to the first action, so the agent keeps taking it and never gets far."
    shown = f"It took action {favourite!r} in {share:.0%} of steps. With fair ties, expect {even:.0%}."
    fix = "Break ties at random: `np.random.choice(np.flatnonzero(Q[state] == Q[state].max()))`."
    step = int(np.argmax(run.steps["action"] == actions[counts.argmax()]))
    place = run.record.first_ties[0] if len(run.record.first_ties) else _step_place(run)
    return finding("first-tie-starves", "fault", place, message, fix, run.describe(step), shown)


def epsilon_inverted(study: Study) -> Finding | None:
    choices, run = study.choices, study.run
    # With no rule that explains this table, the agent may be acting on some other one.
    if choices is None or len(choices.steps) < ENOUGH_CHOICES or study.explanation is None:
        return None
    rates, named = choices.rates(), choices.named_rates()
    step = len(choices.steps) - 1 - int(np.argmax(choices.strayed[::-1]))
    taken, best = choices.rows[step, run.action[choices.steps[step]]], choices.rows[step].max()
    shown = run.describe(choices.steps[step]), f"That action was worth {taken:.4g}, and the best {best:.4g}."
    seen = f"It acts at random in about {rates[-1]:.0%} of steps, even at the end of training."
    fix = "Explore when `random() < epsilon`, and otherwise take the best action."
    as_named = [(hint, rate) for hint, rate in named if choices.agrees_with(rate)]
    for hint, rate in [] if as_named else named:
        meant_to_be_rare = rate[-1] < 0.4 or rate[-1] < rate[0] - 0.1
        # An agent may act wholly at random on purpose, while some small number is the chance of something else.
        if hint.kind == "threshold":
            line = run.record.places[hint.place].text
            decides_it = mentions_epsilon(line) or "max(" in line or choices.favours_the_best()
        else:
            decides_it = not choices.agrees_with(np.array(1.0))
        if meant_to_be_rare and decides_it and choices.agrees_with(1 - rate):
            message = f"The test for exploring is the wrong way round. {seen} Its ε there is {rate[-1]:.3g}."
            return finding("epsilon-inverted", "fault", run.record.places[hint.place], message, fix, *shown)
    for hint, rate in as_named:
        if HEAVY < rate[0] == rate[-1] < 1:
            place = run.record.places[hint.place]
            severity: Severity = "fault" if COMPARED_TO_GREED.search(place.text) else "note"
            message = (
                f"{seen} If {rate[0]:g} was meant as the chance of the best action, the test is the wrong way round."
            )
            return finding("epsilon-inverted", severity, place, message, fix, *shown)
    return None


def _step_place(run: Run) -> Place:
    return run.record.places[int(commonest(run.steps["place"]))]
