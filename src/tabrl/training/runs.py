"""All that is known of a set of runs, as named arrays whose first axis is the run.

    q, visits      the tables; visits has no rows unless they are counted
    status, actors where each run stands (see loop.py)
    curves         a record for each episode; those not yet played have length 0
    checkpoints    a record for each grading along the way
    memory.*       what the rule remembers
    environment.*  how to bring back an environment that has no model

An array of objects holds rows of different lengths, and None for an empty one.
"""

from typing import Any

import numpy as np
import psutil

from tabrl.agents.memory.naming import arrays_in, rows_in_use
from tabrl.agents.memory.sizes import record
from tabrl.errors import InputError
from tabrl.kernel.random import seed_streams
from tabrl.training.environment import environment_arrays
from tabrl.training.learner import Learner
from tabrl.training.loop import ACTOR, EPISODE, STATUS
from tabrl.training.setup import Setup
from tabrl.worlds import BlackBox

type Runs = dict[str, Any]

CHECKPOINT = record(shortfall=np.float64, steps=np.int64, optimal=np.bool_, loops=np.bool_)
READING_ROOM = 3  # the curves are read out as returns and lengths, and smoothed
SMALL_BYTES = 2**26


def new_runs(learner: Learner) -> Runs:
    settings = learner.settings
    tables = sum(array.nbytes for array in fresh_arrays(learner, 1).values())
    check_room(settings.runs, tables + (settings.episodes or 0) * EPISODE.itemsize * READING_ROOM)
    runs = fresh_arrays(learner, settings.runs)
    runs["q"][:] = learner.setup.first_q
    runs["status"]["stream"] = seed_streams(
        settings.seed, range(settings.first_run, settings.first_run + settings.runs)
    )
    return runs


def fresh_arrays(learner: Learner, count: int) -> Runs:
    world, copies = learner.setup.world, learner.settings.copies
    memory = learner.allocate(count, room=0)
    return {
        "q": np.empty((count, *learner.setup.first_q.shape)),
        "visits": np.zeros(_visits_shape(learner.setup, count), np.int64),
        "status": np.zeros(count, STATUS),
        "actors": np.zeros((count, copies), ACTOR),
        "curves": np.zeros((count, 0), EPISODE),
        "checkpoints": np.zeros((count, 0), CHECKPOINT),
        **{name: np.asarray(array) for name, array in arrays_in(memory)},
        **{name: np.empty(used.shape, object) for name, used in rows_in_use(memory).items()},
        **(environment_arrays(count, copies) if isinstance(world, BlackBox) else {}),
    }


def _visits_shape(setup: Setup, count: int) -> tuple[int, int, int]:
    return count, setup.world.n_states * setup.settings.count_visits, setup.world.n_actions


def check_runs(setup: Setup, runs: Runs) -> None:
    """Raise ValueError unless the loop can trust these arrays, which came from a file."""
    count, copies, (states, actions) = setup.settings.runs, setup.settings.copies, setup.world.legal.shape
    status, actors = runs["status"], runs["actors"]
    forms = {
        "q": ((count, *setup.first_q.shape), np.float64),
        "visits": (_visits_shape(setup, count), np.int64),
        "status": ((count,), STATUS),
        "actors": ((count, copies), ACTOR),
        "curves": ((count, runs["curves"].shape[1]), EPISODE),
        "checkpoints": ((count, runs["checkpoints"].shape[1]), CHECKPOINT),
    }
    ranges = [
        (actors["state"], states - 1),
        (actors["action"], actions - 1),
        (status["turn"], copies - 1),
        (status["changes"], len(setup.changes)),
        (status["episodes"], runs["curves"].shape[1]),
        (status[setup.settings.unit], setup.settings.budget),
    ]
    if any((runs[name].shape, runs[name].dtype) != form for name, form in forms.items()):
        raise ValueError("An array has the wrong shape or type.")
    if any(values.min() < 0 or values.max() > most for values, most in ranges):
        raise ValueError("A run stands somewhere that does not exist.")
    for name, (_, dtype) in forms.items():
        runs[name] = runs[name].view(dtype)  # a file does not record that fields are aligned


def check_room(count: int, bytes_each: int) -> None:
    needed = count * bytes_each
    if needed > SMALL_BYTES and needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"This job needs {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            "Ask for fewer runs, or shorter ones."
        )


def widened(array: Any, width: int) -> Any:
    """The array, with zeros added to make each run's row at least this long."""
    if array.shape[1] >= width:
        return array
    check_room(len(array), width * array.itemsize * READING_ROOM)
    wider = np.zeros((len(array), width), array.dtype)
    _bytes(wider)[:, : array.shape[1] * array.itemsize] = _bytes(array)
    return wider


def _bytes(records: Any) -> Any:
    """NumPy copies records field by field, and bytes many times faster."""
    return records.view(np.uint8)
