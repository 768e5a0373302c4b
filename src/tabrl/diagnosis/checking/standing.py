"""Grading the table that a run ended with, and placing it among correct runs with the same settings."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tabrl.diagnosis.checking.arrays import usual
from tabrl.diagnosis.checking.record import UNKNOWN, Array
from tabrl.diagnosis.checking.run import Run
from tabrl.diagnosis.checking.schedules import alpha_of, epsilon_of
from tabrl.diagnosis.checking.study import Study
from tabrl.errors import InputError
lazy from tabrl import planning, training, worlds
lazy from tabrl.model import MDP

RUNS = 100


@dataclass(frozen=True)
class Standing:
    """The final table's grade, and how correct runs compare with it."""

    world: str
    regret: float
    optimal: bool
    loops: bool
    score: float  # NaN, like the best, if that is too much work
    best_score: float
    settings: dict[str, Any] | None = None  # of the correct runs, if the program's could be repeated
    optimal_runs: int | None = None
    runs_no_better: int | None = None


def stand(study: Study, inverted: bool) -> Standing | None:
    """None if there is no model, or if it does not describe what the program saw."""
    run, explanation = study.run, study.explanation
    try:
        model = _model(run)
        if model is None or not _describes(model, run.steps[run.steps["before"] != UNKNOWN], run.record.things):
            return None
        rows = run.final_rows
        table = _for_model(np.where(run.history.tried, rows, rows.min() - 1) if run.masks_actions else rows, run, model)
        gamma = explanation.fit.gamma if explanation and explanation.fit.sensible else model.gamma
        own = planning.grade(model, table[None], gamma)
        score, best_score = float(planning.quick_scores(model, table[None])[0]), float(own.best.quick_best_score)
        grade = (model.name, float(own.regret[0]), bool(own.optimal[0]), bool(own.loops[0]), score, best_score)
        settings = _settings(study, inverted)
        if settings is None:
            return Standing(*grade)
        initial = _for_model(run.history.initial.mean(axis=0), run, model)
        correct = training.train(model, **settings, gamma=gamma, initial=initial, runs=RUNS, progress=False).grades
    except InputError:
        return None
    no_better = ~(correct.regret < own.regret[0] - 1e-9) if not own.diverged[0] else correct.diverged
    return Standing(*grade, settings, int(correct.optimal.sum()), int(no_better.sum()))


def has_model(run: Run) -> bool:
    """Whether it is worth loading the solver."""
    environment, observation = run.environment, run.key_of(run.steps["after"][0])
    countable = all(isinstance(part, int) for part in observation)
    return bool(run.pairing and countable and (environment.gym_options is not None or environment.model))


def _model(run: Run) -> MDP | None:
    """With the time limit that the program kept to."""
    environment = run.environment
    cut = (run.truncated & run.last) | (run.maybe_timed_out & (run.maybe_timed_out.sum() > 2))
    cut[-1] = False  # the program may have been stopped there
    limit: dict[str, Any] = {"time_limit": int(run.age[cut].max()) + 1} if cut.any() else {}
    if (run.steps["truncated"] & ~run.last).any():
        limit = {"time_limit": None} | limit
    if environment.gym_options is not None:
        options = {name: list(v) if isinstance(v, tuple) else v for name, v in environment.gym_options.items()}
        model = worlds.world(environment.name, **options)
        return model.with_details(**limit) if isinstance(model, MDP) else None
    openings = [run.record.things[thing] for thing in run.steps["before"][run.first]]
    if environment.model is None or not all(
        isinstance(state, int) and state in environment.model for state in openings
    ):
        return None
    start = np.bincount(np.array(openings), minlength=len(environment.model)) / len(openings)
    return MDP.from_table(environment.model, start, name=environment.name, **limit)


def _for_model(rows: Array, run: Run, model: MDP) -> Array:
    """The program's rows, under the model's numbers for states and actions."""
    steps, things = run.steps, run.record.things
    known = (steps["before"] != UNKNOWN) & (run.state != UNKNOWN) & (run.action != UNKNOWN)
    row_of = usual(steps["before"][known], run.state[known], len(things))
    column_of = usual(steps["action"][known], run.action[known], len(things))
    seen = np.flatnonzero(row_of != UNKNOWN)
    table = np.full((model.n_states, model.n_actions), np.nan_to_num(run.default))
    states = [model.encode(things[thing]) for thing in seen]
    for thing in np.flatnonzero(column_of != UNKNOWN):
        table[states, things[thing]] = rows[row_of[seen], column_of[thing]]
    return table


def _describes(model: MDP, steps: Array, things: list[Any]) -> bool:
    """A wrapper may have changed the observations, actions or rewards."""
    columns = (steps[name].tolist() for name in ("before", "action", "after", "reward", "terminated", "flags"))
    for before, action, after, reward, terminated, flags in set(zip(*columns, strict=True)):
        if not isinstance(things[action], int) or not 0 <= things[action] < model.n_actions:
            return False
        reached = None if terminated else model.encode(things[after])
        if not any(
            abs(paid - reward) < 1e-6 and ((terminated and (ends or flags == 1)) or (state == reached and not ends))
            for _, state, paid, ends in model.outcomes(model.encode(things[before]), things[action])
        ):
            return False
    return True


def _settings(study: Study, inverted: bool) -> dict[str, Any] | None:
    run, explanation = study.run, study.explanation
    if not (explanation and explanation.fit.sensible and study.choices) or run.masks_actions:
        return None
    steps = explanation.lessons.steps
    if not np.allclose(explanation.rewards[steps], run.steps["reward"][steps]) or len(steps) < 0.9 * len(run.updates):
        return None
    settings = {
        "agent": explanation.reading.rule,
        "alpha": alpha_of(explanation)[1],
        "epsilon": epsilon_of(study.choices, inverted),
        "episodes": run.n_episodes,
    }
    if not explanation.looks_one_step:
        settings["every_visit"] = explanation.lessons.pooled or len(steps) == len(run.steps)
    return None if None in settings.values() else settings
