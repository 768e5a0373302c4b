"""Grading a set of runs against the exact answer."""

from typing import Any

import numpy as np

from tabrl import worlds
from tabrl.kernel import kernel
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints, Records
from tabrl.model.memory import remembered
from tabrl.planning import Grades, evaluate, grade, reachable
from tabrl.training.runs import CHECKPOINT, Runs
from tabrl.training.setup import Setup

DIVERGED_FACTOR = 1000  # times the largest return that there could be


def diverged(setup: Setup, runs: Runs) -> Bools:
    """Which tables hold a value that is not finite, or is far beyond any return."""
    q, first_q, gamma = runs["q"], setup.first_q, setup.settings.gamma
    legal = np.isfinite(first_q)
    horizon = 1 / (1 - gamma) if gamma < 1 else np.maximum(setup.world.episode_cap, runs["status"]["steps"])
    bound = DIVERGED_FACTOR * (float(np.abs(first_q[legal]).max()) + horizon * max(1.0, _largest_reward(setup, runs)))
    values = q.reshape(len(q), -1) if legal.all() else q[:, legal]
    return ~((values.max(axis=1) <= bound) & (values.min(axis=1) >= -bound))  # type: ignore[no-any-return]


def _largest_reward(setup: Setup, runs: Runs) -> float:
    models = [world for world in setup.worlds if isinstance(world, MDP)]
    paid = [array for model in models for array in (model.reward, model.noise) if array is not None]
    seen = [runs["curves"]["total"], runs["actors"]["total"]]
    return max(float(np.abs(array).max(initial=0)) for array in paid or seen)


def grade_runs(setup: Setup, runs: Runs, world: MDP, workers: int | None) -> Grades:
    unsound = diverged(setup, runs)
    q = np.where(unsound[:, None, None], np.nan, runs["q"]) if unsound.any() else runs["q"]
    return grade(world, world.as_observed(q), setup.settings.gamma, workers)


def true_values(setup: Setup, world: MDP) -> Floats:
    """The exact values of the policy that a predictor follows. Its table goes as bytes, so that it can be a key."""
    return _policy_values(world, setup.settings.gamma, setup.tables["policy"].astype(float).tobytes()).copy()


@remembered
def _policy_values(world: MDP, gamma: float, policy: bytes) -> Floats:
    return evaluate(world, np.frombuffer(policy).reshape(world.legal.shape), gamma).values


def prediction_errors(setup: Setup, runs: Runs, world: MDP) -> Floats:
    """Each run's root mean square error, over the states that an episode can be in."""
    states = reachable(world)
    learned = runs["q"][:, :, 0].compress(states, axis=1)  # in rows, so that a run sums alike in any company
    with np.errstate(all="ignore"):
        errors = np.sqrt(np.mean((learned - true_values(setup, world)[states]) ** 2, axis=1))
    return np.where(diverged(setup, runs), np.nan, errors)


def checkpoint(setup: Setup, runs: Runs, position: int, workers: int) -> Any:
    world = worlds.model_of(setup.worlds[setup.changes_before(position)])
    records = np.zeros(len(runs["q"]), CHECKPOINT)
    records["steps"] = runs["status"]["steps"]
    if setup.about.predicts:
        records["shortfall"] = prediction_errors(setup, runs, world)
    else:
        grades = grade_runs(setup, runs, world, workers)
        records["shortfall"], records["optimal"], records["loops"] = grades.regret, grades.optimal, grades.loops
    return records


def online_returns(setup: Setup, runs: Runs) -> Floats:
    """Each run's mean return over the last tenth of its training; NaN if it never finished an episode."""
    means, status = np.empty(len(runs["q"])), runs["status"]
    open_steps = runs["actors"]["age"].sum(axis=1)
    _last_tenth(
        runs["curves"].view(np.recarray), status.view(np.recarray), open_steps, bool(setup.settings.steps), means
    )
    return means


@kernel
def _last_tenth(curves: Records, status: Records, open_steps: Ints, by_steps: bool, means: Floats) -> None:
    for i in range(len(means)):
        run = status[i]
        left = run.steps / 10 - open_steps[i] if by_steps else run.episodes / 10
        count, total = 0, 0.0
        while count < run.episodes and (left > 0 or count == 0):
            count += 1
            total += curves[i, run.episodes - count].total
            left -= curves[i, run.episodes - count].length if by_steps else 1
        means[i] = total / count if count else np.nan
