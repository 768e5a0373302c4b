"""One run that can go forward, go back, be steered, and have its world changed."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.lab.state.limits import MOST_JUMP_SECONDS, MOST_MARKED_BYTES
from tabrl.lab.state.offered import agent_named
from tabrl.model import MDP
from tabrl.training import Move, Result, Stepper

MOST_MARKS = 2000
FIRST_STRIDE = 1000  # steps; strides grow until one takes STRIDE_SECONDS
STRIDE_SECONDS = 0.03


@dataclass(frozen=True)
class Mark:
    """A moment to replay from."""

    snapshot: Result
    move: Move | None

    @property
    def steps(self) -> int:
        return int(self.snapshot.steps[0])

    @property
    def room(self) -> int:
        """How many like it may be kept. Long memories, such as a learned model, are rows in an array of objects."""
        arrays = list(self.snapshot.arrays.values())
        rows = [row for array in arrays if array.dtype == object for row in array.flat if row is not None]
        return max(1, min(MOST_MARKS, MOST_MARKED_BYTES // sum(each.nbytes for each in (*arrays, *rows))))


class Run:
    """A run repeats exactly, so going back is a replay at full speed. Only steering and painting need a mark.

    Waypoints, left along long jumps, keep that replay short.
    """

    def __init__(self, world: MDP, agent: str, options: Mapping[str, Any], stop: Event | None = None) -> None:
        self.world, self.algorithm, self._stop = world, agent_named(agent), stop or Event()
        self.stepper = Stepper(world, self.algorithm, **options)
        self.move: Move | None = None  # the latest
        self._marks, self._waypoints, self._stride = [self._here()], list[Mark](), FIRST_STRIDE
        self.settings = self._marks[0].snapshot.settings

    @property
    def altered(self) -> bool:
        """Whether it differs from what `train` gives with the same settings."""
        return self._marks[-1].steps > 0 or self.settings.initial is None

    def step(self) -> None:
        if not self.stepper.finished:
            self.move = self.stepper.step()

    def steer(self, action: int) -> None:
        self.move = self.stepper.step(action)
        self._mark()

    def skip(self, episodes: int) -> None:
        """Finish this many more episodes, or as many as there is time for."""
        goal, deadline = min(self.stepper.episodes + episodes, self.settings.budget), math.inf
        before = None
        while self.stepper.episodes < goal and time.monotonic() < deadline and not self._stop.is_set():
            before = self._stride_toward(goal)
            deadline = min(deadline, time.monotonic() + MOST_JUMP_SECONDS)  # the first stride may have compiled
        if before:
            self._replay(before, self.stepper.steps)  # so that the last move shows its arithmetic

    def step_back(self) -> None:
        self._rewind(self.stepper.steps - 1)

    def episode_back(self) -> None:
        """To the start of this episode or, from there, of the one before."""
        begun = self.move is not None and not self.move.step.ends_episode
        self.go_to(self.stepper.episodes - (not begun))

    def go_to(self, episodes: int) -> None:
        """To the moment when this many episodes are finished."""
        if episodes > self.stepper.episodes:
            self.skip(episodes - self.stepper.episodes)
            if self.stepper.episodes < episodes and not self.stepper.finished:
                reached = f"this one reached episode {self.stepper.episodes:,}"
                raise InputError(f"A jump gets {MOST_JUMP_SECONDS} seconds, and {reached}. Jump again, or press Play.")
        else:
            self._rewind(int(self.stepper.snapshot().lengths[0, : max(episodes, 0)].sum()))

    def take_over(self, world: MDP) -> None:
        """Go on in another world of the same size."""
        self.stepper.change_world(world)
        self.world = world
        self._mark()

    def table_for(self, world: MDP) -> Any:
        """What has been learned, laid over a grid of another size from its top left."""
        assert self.world.layout and world.layout
        old = self.stepper.q.reshape(*self.world.layout.cells.shape, -1)
        new = np.full((*world.layout.cells.shape, old.shape[2]), self.settings.initial or 0.0)
        rows, columns = np.minimum(old.shape, new.shape)[:2]
        new[:rows, :columns] = old[:rows, :columns]
        return new.reshape(world.n_states, *(() if self.algorithm.predicts else (-1,)))

    def _here(self) -> Mark:
        return Mark(self.stepper.snapshot(), self.move)

    def _mark(self) -> None:
        mark = self._here()
        self._marks = [*(old for old in self._marks if old.steps < mark.steps), mark][-mark.room :]

    def _stride_toward(self, goal: int) -> Mark:
        """Train for a moment, and give the mark from before it."""
        before, began = self._here(), time.monotonic()
        if before.steps >= self._latest().steps + self._stride // 2:
            self._waypoints = [*self._waypoints[:: 1 if len(self._waypoints) < before.room else 2], before]
        self.stepper.skip(goal - self.stepper.episodes, most_steps=self._stride, stop=self._stop)
        if self.stepper.episodes < goal and time.monotonic() - began < STRIDE_SECONDS:
            self._stride *= 4
        return before

    def _latest(self) -> Mark:
        return max([self._marks[-1], *self._waypoints[-1:]], key=lambda mark: mark.steps)

    def _rewind(self, steps: int) -> None:
        """Later steering is forgotten. Later painting is not: that world takes over from here."""
        self._marks[1:] = [mark for mark in self._marks[1:] if mark.steps <= steps]
        self._waypoints = [each for each in self._waypoints if each.steps < steps]
        self._replay(self._latest(), steps)
        if self.stepper.world is not self.world:
            self.take_over(self.world)

    def _replay(self, mark: Mark, steps: int) -> None:
        self.stepper.restore(mark.snapshot)
        self.move = mark.move
        if steps > mark.steps + 1:
            self.stepper.skip(self.settings.budget, most_steps=steps - mark.steps - 1, stop=self._stop)
        if steps > mark.steps:
            self.step()
