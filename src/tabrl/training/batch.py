"""A few runs that one thread trains together."""

from typing import Any

import numpy as np

from tabrl.agents.compiling import explaining
from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.training.environment import Connection
from tabrl.training.learner import Learner, arrays_in, rows_in_use, with_arrays
from tabrl.training.loop import Lanes, Limits, Loop
from tabrl.training.runs import Runs
from tabrl.training.sampler import sampler_for


class Batch:
    """Trains its runs in place. Their long arrays have full room only until `close`."""

    def __init__(self, learner: Learner, runs: Runs, span: slice, changes: int) -> None:
        self.runs = {name: array[span] for name, array in runs.items()}
        # Copies, so that threads never write to neighbouring bytes.
        status, actors = self.runs["status"].copy(), self.runs["actors"].copy()
        # After a change of world, an episode that has not yet moved starts afresh.
        actors["placed"] &= (status["changes"] == changes)[:, None] | (actors["age"] > 0)
        status["changes"] = changes

        self.status, self.algorithm = status, learner.algorithm
        self.memory = self._wake(learner)
        self.lanes = Lanes(
            status.view(np.recarray),
            actors.view(np.recarray),
            self.runs["curves"].view(np.recarray),
            self.runs["q"],
            self.runs["visits"],
            learner.step_sizes(self.memory),
            learner.extras(self.memory),
        )
        world = learner.setup.worlds[changes]
        self.plan = learner.plan(world)
        self.connection: Connection | None = None
        if isinstance(world, MDP):
            self.world: Any = sampler_for(world, learner.traits.exploring_starts)
        else:
            self.connection = Connection(world, self.runs, actors[0])
            self.world = self.connection.port

    def advance(self, loop: Loop, limits: Limits, most_steps: int) -> None:
        try:
            # As plain Python, the random stream overflows on purpose.
            with np.errstate(all="ignore"), explaining(self.algorithm):
                loop(self.world, self.plan, self.lanes, limits, most_steps)
        except ConnectionAbortedError:
            assert self.connection
            raise self.connection.failure from self.connection.failure.__cause__

    def reached(self, limits: Limits) -> bool:
        return bool(((self.status["episodes"] >= limits.episodes) | (self.status["steps"] >= limits.steps)).all())

    def put_back(self) -> None:
        """Bring the runs up to date with all that the batch holds apart."""
        self.runs["status"][:], self.runs["actors"][:] = self.status, self.lanes.actors
        arrays = dict(arrays_in(self.memory))
        for name, used in rows_in_use(self.memory).items():
            kept, full = self.runs[name], np.asarray(arrays[name])
            kept[:] = None
            for row in zip(*used.nonzero(), strict=True):
                kept[row] = full[row][: used[row]].view(np.uint8).copy()
        if self.connection:
            self.connection.put_back()

    def close(self) -> None:
        self.put_back()
        if self.connection:
            self.connection.close()

    def _wake(self, learner: Learner) -> dict[str, Any]:
        memory = learner.allocate(len(self.status))
        in_place = {}
        for name, array in arrays_in(memory):
            kept = self.runs.get(name, np.empty(0))
            if kept.shape != array.shape[: -1 if kept.dtype == object else None]:
                raise InputError(f"This result is damaged: its {name} has the wrong shape. Train afresh.")
            if kept.dtype != object:
                in_place[name] = kept.view(array.dtype, type(array))
                continue
            room = np.asarray(array).view(np.uint8)
            for row, held in np.ndenumerate(kept):
                if held is not None:
                    room[row][: len(held)] = held
        return with_arrays(memory, in_place)
