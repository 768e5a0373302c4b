"""The unit of work: some runs of one setting, trained, graded, and boiled down to a record for each."""

import sys
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import NamedTuple

import numpy as np

from tabrl.agents.slips import COMPILE_ERRORS
from tabrl.errors import InputError, located
from tabrl.experiments.plan import Setting
from tabrl.model import MDP
from tabrl.model.arrays import Floats, Records
from tabrl.training.api import untrained
from tabrl.training.attending import Report
from tabrl.training.loop import EPISODE, LANES
from tabrl.training.result import Interrupted, Result
from tabrl.training.setup import Setup

FIGURES = ("online_return", "regret", "steps_to_optimal", "error", "score")  # NaN where there is none
COUNTS = ("steps", "episodes", "cut_episodes", "hazards")
FLAGS = ("optimal", "loops", "diverged")
RUN = np.dtype([(name, kind) for names, kind in ((FIGURES, "<f8"), (COUNTS, "<i8"), (FLAGS, "?")) for name in names])

NOT_THE_USERS = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]))  # where libraries and tabrl live

PIECE_STEPS = 20_000_000
PIECE_BYTES = 2**22
LANES_BYTES = 2**28  # runs go several times faster side by side, which is worth this much memory


class Piece(NamedTuple):
    """Some consecutive runs of one setting."""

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
    memory = 8 * world.legal.size + (settings.episodes or settings.budget // episode) * EPISODE.itemsize  # of one run
    runs = min(PIECE_STEPS // (settings.steps or settings.budget * episode), PIECE_BYTES // memory, fair_share)
    return max(1, runs - runs % LANES, min(LANES, LANES_BYTES // memory))


def work_on(
    settings: Sequence[Setting],
    pieces: Sequence[Piece],
    seconds: float,
    stop: Event | None = None,
    report: Callable[[Piece, float], None] = lambda piece, fraction: None,
) -> tuple[list[Done], float]:
    """Do pieces in order until time is up or `stop` is set. Gives those that were done, and the seconds they took."""
    done, began = list[Done](), time.perf_counter()
    with suppress(Interrupted):
        for piece in pieces:
            done.append(_attempt(settings[piece.setting], piece, stop, partial(report, piece)))
            if time.perf_counter() - began > seconds:
                break
    return done, time.perf_counter() - began


def _attempt(setting: Setting, piece: Piece, stop: Event | None, report: Report) -> Done:
    """An error in the user's rule or environment costs only the setting that met it."""
    try:
        return Done(piece, _records(_trained(setting, piece, stop, report)))
    except InputError as error:
        if isinstance(error.__cause__, COMPILE_ERRORS):  # every setting would meet this one
            raise InputError(str(error)) from None
        return Done(piece, None, str(error))
    except Exception as error:
        if isinstance(setting.setup.world, MDP):  # a rule's errors come as InputError, so this one is tabrl's own
            raise
        frames = traceback.extract_tb(error.__traceback__)
        place = ([frame for frame in frames if not frame.filename.startswith(NOT_THE_USERS)] or frames)[-1]
        return Done(piece, None, located(error, Path(place.filename)))


def _trained(setting: Setting, piece: Piece, stop: Event | None, report: Report) -> Result:
    some_runs = replace(setting.setup.settings, first_run=piece.first_run, runs=piece.runs)
    result = untrained(replace(setting.setup, settings=some_runs), setting.algorithm, setting.label, workers=1)
    return result.complete(report, stop)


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
    return np.where(stays, steps, np.inf).min(axis=1)
