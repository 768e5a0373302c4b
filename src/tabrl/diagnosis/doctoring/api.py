"""`doctor`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tabrl import worlds
from tabrl.agents.catalogue import AgentLike
from tabrl.diagnosis import tables
from tabrl.diagnosis.doctoring.diagnosis import Diagnoses, Diagnosis
from tabrl.diagnosis.doctoring.of_result import diagnose_result
from tabrl.diagnosis.doctoring.of_table import diagnose_table
from tabrl.errors import InputError
from tabrl.model.checks import number
from tabrl.training import Comparison, Result, load

SECONDS = 5.0


def doctor(
    subject: Any,
    world: Any = None,
    *,
    gamma: float | None = None,
    actions: str | Sequence[str | int] | None = None,
    agent: AgentLike | None = None,
    seconds: float = SECONDS,
    progress: bool = True,
) -> Diagnosis | Diagnoses:
    """Grade a result or a Q table exactly, and say what, if anything, went wrong.

    subject: a result, a comparison, a table (an array, nested lists, a DataFrame or a dict), or a file of any of them.

    For a table:
    world: anything that `tabrl.world` accepts. A Hugging Face course file names its own.
    gamma: the discount that it was trained with; the world's own by default.
    actions: the order of its columns, if that is not the world's, as in "up,down,left,right".

    For a result:
    agent: your own algorithm again, if the result was loaded from a file.
    seconds: the time to spend on testing advice, for each agent. With 0, nothing is trained.
    progress: whether long tests show a bar.
    """
    seconds = number("seconds", seconds, 0, 86_400)
    path = Path(subject) if isinstance(subject, str | os.PathLike) else None
    with _naming(path):
        saved = tables.read(path) if path else tables.SavedTable.of(subject)
    found = load(path) if path and saved is None else subject
    if isinstance(found, Result | Comparison):
        if gamma is not None or actions is not None or not _same_world(world, found.results[0].world):
            raise InputError("A result knows its own world, gamma and actions. Leave those out.")
        each = [
            diagnose_result(result, agent if result.setup.about.fingerprint else None, seconds, progress)
            for result in found.results
        ]
        return Diagnoses(each) if isinstance(found, Comparison) else each[0]

    assert saved
    if agent is not None:
        raise InputError("agent is for testing advice on a result, and this is a table. Leave it out.")
    model = None if world is None else worlds.model_of(world)
    with _naming(path):
        model = model or saved.world()
        q = tables.arrange(saved.content, model)
        gamma = saved.gamma if gamma is None else gamma
    if actions is not None:
        q = q[:, np.argsort(tables.action_order(actions, model))]
    return diagnose_table(model.as_observed(q), model, gamma)


def _same_world(given: Any, own: worlds.World) -> bool:
    return given is None or given is own or (own.source is not None and worlds.world(given).source == own.source)


@contextmanager
def _naming(path: Path | None) -> Iterator[None]:
    """Put the file's name before what is wrong with it."""
    try:
        yield
    except InputError as error:
        if path is None or str(path) in str(error):
            raise
        raise InputError(f"{path}: {error}") from error.__cause__
