"""A few runs that one thread trains together."""

import sys
from contextlib import nullcontext
from typing import Any

import numpy as np

from tabrl.agents.memory.naming import arrays_in, rows_in_use, with_arrays
from tabrl.agents.slips import explaining
from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.training.environment import Connection
from tabrl.training.learner import FIRST_ROOM, Learner
from tabrl.training.loop import Lanes, Limits, Loop
from tabrl.training.runs import Runs, check_room
from tabrl.training.sampler import sampler_for


class Batch:
    """Trains its runs in place. Their long arrays have room to spare only until `close`."""

    def __init__(self, learner: Learner, runs: Runs, span: slice, changes: int) -> None:
        self.runs = {name: array[span] for name, array in runs.items()}
        # Copies, so that threads never write to neighbouring bytes.
        status, actors = self.runs["status"].copy(), self.runs["actors"].copy()
        # After a change of world, an episode that has not yet moved starts afresh.
        actors["placed"] &= (status["changes"] == changes)[:, None] | (actors["age"] > 0)
        status["changes"] = changes

        self.status, self.learner = status, learner
        self._wake()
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
        most_steps = min(most_steps, self._make_room())
        luck = self.connection.luck if self.connection else nullcontext()
        try:
            # As plain Python, the random stream overflows on purpose.
            with np.errstate(all="ignore"), explaining(self.learner.algorithm), luck:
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
            kept, full = self.runs[name], arrays[name]
            rows = np.asarray(full).view(np.uint8).reshape(used.size, -1)
            for place, (row, size) in enumerate(zip(rows, used.ravel().tolist(), strict=True)):
                kept.flat[place] = row[: size * full.itemsize].copy() if size else None
        if self.connection:
            self.connection.put_back()

    def close(self) -> None:
        self.put_back()
        if self.connection:
            self.connection.close()

    def _make_room(self) -> int:
        """Let long arrays grow if they are filling up. A step adds an entry at most; give the steps that surely fit."""
        arrays, in_use = dict(arrays_in(self.memory)), rows_in_use(self.memory)
        # One that was given less than the room has all that it can ever need.
        used = [int(each.max()) for name, each in in_use.items() if arrays[name].shape[-1] >= self.room]
        if not used:
            return sys.maxsize
        if 2 * max(used) > self.room:
            self.put_back()
            self._wake()
            self.lanes = self.lanes._replace(extras=self.learner.extras(self.memory))
        return max(1, self.room - max(used))

    def _wake(self) -> None:
        """Set up the memory: on the runs' own arrays, but for the long ones, which are copied into more room."""
        blank, count = self.learner.allocate(0, room=0), len(self.status)
        arrays = {}
        for name, like in arrays_in(blank):
            kept = self.runs.get(name, np.empty(0))
            if kept.shape != (count, *like.shape[1 : -1 if kept.dtype == object else None]):
                raise InputError(f"This result is damaged: its {name} has the wrong shape. Train afresh.")
            arrays[name] = kept if kept.dtype == object else kept.view(like.dtype, type(like))

        in_use = rows_in_use(with_arrays(blank, arrays))
        self.room = max([FIRST_ROOM, *(4 * int(used.max()) for used in in_use.values())])
        if self.room > FIRST_ROOM:
            check_room(count, self.learner.memory_bytes(self.room))
        for name, like in arrays_in(self.learner.allocate(0, self.room) if in_use else {}):
            if name in in_use:
                arrays[name] = _unpacked(arrays[name], like)
        self.memory = with_arrays(blank, arrays)


def _unpacked(rows: Any, like: Any) -> Any:
    """Rows of bytes, each at the front of a row as long as those of `like`."""
    array = np.zeros((len(rows), *like.shape[1:]), like.dtype)
    for room, held in zip(array.view(np.uint8).reshape(rows.size, -1), rows.flat, strict=True):
        if held is not None:
            room[: len(held)] = held
    return array.view(type(like))
