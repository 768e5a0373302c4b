"""Taking a set of runs to the end of their budget: in chunks, on threads, pausing for changes and checkpoints."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from threading import Event, Lock

import numpy as np

from tabrl.agents import Option
from tabrl.cores import available_cores
from tabrl.errors import InputError
from tabrl.training.attending import on_threads
from tabrl.training.batch import Batch
from tabrl.training.grading import checkpoint
from tabrl.training.learner import FIRST_ROOM, Learner
from tabrl.training.loop import LANES, Limits, Loop
from tabrl.training.runs import Runs, check_room, widened
from tabrl.worlds import BlackBox

CHUNK_SECONDS = 0.05
LARGEST_BATCH = 256
BATCH_TABLE_BYTES = 2**20  # each turn fetches the batch's tables into the processor's cache again
BATCH_MEMORY_BYTES = 2**24
AWAKE_BYTES = 2**28
AWAKE_RUNS = 1024
ENDLESS = 2**62


def worker_count(asked: int | None) -> int:
    if asked is not None:
        return Option(at_least=1, at_most=1024).read("workers", asked, int)
    return available_cores()


class Engine:
    def __init__(self, learner: Learner, runs: Runs, workers: int, stop: Event | None = None) -> None:
        self.learner, self.runs, self.setup, self.settings = learner, runs, learner.setup, learner.settings
        self.has_model = not isinstance(self.setup.world, BlackBox)
        self.workers = workers if self.has_model else 1  # an environment in Python holds the GIL
        self.stop = stop or Event()
        self.report: Callable[[float], None] = lambda fraction: None

        memory = max(1, learner.memory_bytes(FIRST_ROOM))
        self.batch_size = self._batch_size(memory)
        self.most_awake = max(self.workers, min(AWAKE_RUNS, AWAKE_BYTES // memory) // self.batch_size)
        if not self.has_model:
            self.most_awake = min(self.most_awake, LANES)
        check_room(min(self.most_awake * self.batch_size, self.settings.runs), memory)
        self._chunk = 64 if self.has_model else 1  # steps of a whole batch, tuned as it goes
        self._loop: Loop | None = None
        self._lock = Lock()
        self._done = int(self.positions().sum())

    def positions(self) -> np.ndarray:
        """How far each run has trained, in the budget's unit."""
        return self.runs["status"][self.settings.unit]  # type: ignore[no-any-return]

    def loop(self, batch: Batch) -> Loop:
        with self._lock:
            self._loop = self._loop or self.learner.compile(batch.world, batch.plan, batch.lanes)
            return self._loop

    def train(self, report: Callable[[float], None], until: int = ENDLESS, last_step: int = ENDLESS) -> None:
        """Train to `until`, `last_step` or the budget's end, unless `stop` is set first. Report the fraction done."""
        self.report = report
        for pause in self._pauses(min(until, self.settings.budget)):
            self._train_to(pause, last_step)
            if self.stop.is_set() or self.positions().min() < pause:
                break
            self._grade_if_due(pause)
        self._check_illegal_entries()

    def _pauses(self, end: int) -> list[int]:
        budget, every, behind = self.settings.budget, self.settings.grade_every, self.positions().min()
        if every:
            self.runs["checkpoints"] = widened(self.runs["checkpoints"], budget // every)
        gradings = range(every, end, every) if every else ()
        return sorted({pause for pause in (*self.setup.changes, *gradings, end) if behind <= pause <= end})

    def _grade_if_due(self, pause: int) -> None:
        if (every := self.settings.grade_every) and pause and pause % every == 0:
            self.runs["checkpoints"][:, pause // every - 1] = checkpoint(self.setup, self.runs, pause, self.workers)

    def _train_to(self, pause: int, last_step: int) -> None:
        steps = self.runs["status"]["steps"]
        while self.positions().min() < pause and steps.min() < last_step and not self.stop.is_set():
            self.runs["curves"] = widened(self.runs["curves"], self._episodes_expected())
            room = self.runs["curves"].shape[1]
            limits = Limits(room, min(pause, last_step)) if self.settings.steps else Limits(pause, last_step)
            self._work_through(self._batches(self.setup.changes_before(pause)), limits)

    def _episodes_expected(self) -> int:
        """Under a budget of steps nobody knows, so the curves grow when a run has filled its row."""
        if not self.settings.steps:
            return self.settings.budget
        status, room = self.runs["status"], self.runs["curves"].shape[1]
        if status["episodes"].max() < room:
            return int(room)
        full = status[status["episodes"] == room]
        at_this_rate = room * self.settings.steps // max(1, int(full["steps"].min()))
        return min(self.settings.steps, max(2 * room, 2 * at_this_rate, min(2048, self.settings.steps // 8), 1))

    def _batches(self, changes: int) -> Iterator[Callable[[], Batch]]:
        for first in range(0, self.settings.runs, self.batch_size):
            span = slice(first, first + self.batch_size)
            yield lambda span=span: Batch(self.learner, self.runs, span, changes)  # type: ignore[misc]

    def _work_through(self, asleep: Iterator[Callable[[], Batch]], limits: Limits) -> None:
        """Batches take turns, so that wherever training is stopped, the runs have come about equally far."""
        queue: deque[Batch | Callable[[], Batch]] = deque(islice(asleep, self.most_awake))
        failed = Event()

        def next_in_line() -> Batch | Callable[[], Batch] | None:
            with self._lock:
                return queue.popleft() if queue and not (self.stop.is_set() or failed.is_set()) else None

        def work() -> None:
            try:
                while waiting := next_in_line():
                    batch = waiting if isinstance(waiting, Batch) else waiting()
                    self._advance(batch, limits)
                    if batch.reached(limits):
                        batch.close()
                    with self._lock:
                        queue.extend(islice(asleep, 1) if batch.reached(limits) else [batch])
            except BaseException:
                failed.set()
                raise

        # A user's rule may never return, and only a main thread that is free can hear Ctrl-C.
        may_hang = self.has_model and not self.learner.algorithm.built_in
        on_threads(work, min(self.workers, len(queue)), this_one_too=not may_hang)
        for unfinished in queue:
            if isinstance(unfinished, Batch):
                unfinished.close()

    def _advance(self, batch: Batch, limits: Limits) -> None:
        loop, status, unit = self.loop(batch), batch.status, self.settings.unit
        steps_before, done_before, began = status["steps"].sum(), status[unit].sum(), time.perf_counter()
        moving = np.count_nonzero((status["episodes"] < limits.episodes) & (status["steps"] < limits.steps))
        batch.advance(loop, limits, max(1, self._chunk // max(1, int(moving))))
        rate = (status["steps"].sum() - steps_before) / max(1e-6, time.perf_counter() - began)
        with self._lock:
            self._chunk = max(1, min(16 * self._chunk, int(rate * CHUNK_SECONDS))) if rate else self._chunk
            self._done += int(status[unit].sum() - done_before)
            self.report(self._done / (self.settings.runs * self.settings.budget))

    def _batch_size(self, memory_bytes: int) -> int:
        if not self.has_model:
            return 1
        runs = self.settings.runs
        several_each = runs if self.workers == 1 else runs // (4 * self.workers)
        fitting = min(BATCH_TABLE_BYTES // self.setup.first_q.nbytes, BATCH_MEMORY_BYTES // memory_bytes)
        groups = min(several_each, fitting, LARGEST_BATCH) // self.learner.abreast
        return min(max(1, groups) * self.learner.abreast, -(-runs // self.workers))

    def _check_illegal_entries(self) -> None:
        illegal = np.isneginf(self.setup.first_q)
        if not self.learner.algorithm.built_in and (self.runs["q"][:, illegal] != -np.inf).any():
            raise InputError(
                f"{self.learner.algorithm.place}: the rule wrote to an illegal action's entry of Q, which must stay "
                "-inf. Skip those for which is_legal(agent, state, action) is false."
            )
