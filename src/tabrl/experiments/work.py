"""The unit of work: some runs of one setting, trained, graded, and boiled down to a record for each."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from threading import Event
from typing import NamedTuple

import numpy as np

from tabrl.agents.compiling import COMPILE_ERRORS
from tabrl.errors import InputError
from tabrl.experiments.plan import Setting
from tabrl.model import MDP
from tabrl.model.arrays import Floats, Records
from tabrl.training.api import untrained
from tabrl.training.loop import EPISODE, LANES
from tabrl.training.result import Interrupted, Result
from tabrl.training.setup import Setup

FIGURES = ("online_return", "regret", "steps_to_optimal", "error", "score")  # NaN where there is none
COUNTS = ("steps", "episodes", "cut_episodes", "hazards")
FLAGS = ("optimal", "loops", "diverged")
RUN = np.dtype([(name, kind) for names, kind in ((FIGURES, "<f8"), (COUNTS, "<i8"), (FLAGS, "?")) for name in names])

PIECE_STEPS = 20_000_000
PIECE_BYTES = 2**22
LANES_BYTES = 2**28  # runs go several times faster side by side, which is worth this much memory


class Piece(NamedTuple):
    setting: int  # its position in the plan
    first_run: int
    runs: int


class Done(NamedTuple):
    """A piece's records, or why it could not be trained."""

    piece: Piece
    records: Records | None
    problem: str | None = None


def blank_records(runs: int) -> Records:
    records = np.zeros(runs, RUN)
    for name in FIGURES:
        records[name] = np.nan
    return records


def piece_size(setup: Setup, fair_share: int) -> int:
    """Enough runs to make the cost of starting small, and few enough to need little memory and be saved soon."""
    world, settings = setup.world, setup.settings
    if not isinstance(world, MDP):
        return 1
    episode = min(world.n_states, world.episode_cap) if world.episodic else world.episode_cap  # a guess at its steps
    memory = setup.first_q.nbytes + (settings.episodes or settings.budget // episode) * EPISODE.itemsize
    runs = min(PIECE_STEPS // (settings.steps or settings.budget * episode), PIECE_BYTES // memory, fair_share)
    return max(1, runs - runs % LANES, min(LANES, LANES_BYTES // memory))


def work_on(
    settings: Sequence[Setting], pieces: Sequence[Piece], seconds: float, stop: Event | None = None
) -> tuple[list[Done], float]:
    """Do pieces in order until time is up or `stop` is set. Gives those that were done, and the seconds they took."""
    done, began = list[Done](), time.perf_counter()
    for piece in pieces:
        try:
            done.append(Done(piece, _records(_trained(settings[piece.setting], piece, stop))))
        except Interrupted:
            break
        except InputError as error:
            if isinstance(error.__cause__, COMPILE_ERRORS):  # so it would be for every setting
                raise InputError(str(error)) from None
            done.append(Done(piece, None, str(error)))
        if time.perf_counter() - began > seconds:
            break
    return done, time.perf_counter() - began


def _trained(setting: Setting, piece: Piece, stop: Event | None) -> Result:
    some_runs = replace(setting.setup.settings, first_run=piece.first_run, runs=piece.runs)
    result = untrained(replace(setting.setup, settings=some_runs), setting.algorithm, setting.label, workers=1)
    return result.complete(lambda fraction: None, stop)


def _records(result: Result) -> Records:
    records = blank_records(len(result.q))
    records["online_return"], records["diverged"] = result.online_returns, result.diverged
    for name in COUNTS:
        records[name] = getattr(result, name)
    if result.setup.about.predicts:
        records["error"] = result.error
    elif not isinstance(result.world, MDP):
        records["score"] = result.score
    else:
        records["regret"], records["optimal"], records["loops"] = result.regret, result.optimal, result.loops
        if result.settings.grade_every:
            records["steps_to_optimal"] = _steps_to_optimal(result)
    return records


def _steps_to_optimal(result: Result) -> Floats:
    """The steps taken by the first grading from which the policy was always optimal; infinite if it did not end so."""
    gradings = result.arrays["checkpoints"]
    optimal = np.column_stack([gradings["optimal"], result.optimal])
    steps = np.column_stack([gradings["steps"], result.steps])
    stays = np.logical_and.accumulate(optimal[:, ::-1], axis=1)[:, ::-1]
    return np.where(stays, steps, np.inf).min(axis=1)  # type: ignore[no-any-return]
