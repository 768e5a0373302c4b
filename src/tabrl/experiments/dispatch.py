"""Handing pieces of work to threads or a cluster, and taking back the results as they come."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any, Protocol

from tabrl.experiments.plan import Setting
from tabrl.experiments.work import Done, Piece, work_on
from tabrl.model import MDP

TASK_SECONDS = 0.5
MOST_TASKS_A_SECOND = 100  # on a large cluster tasks are made longer, so that its scheduler keeps up
TASKS_IN_HAND = 3  # for each core, so that none waits for its next
GROWTH = 4
POLL_SECONDS = 0.1


class Crew(Protocol):
    def cores(self) -> int:
        """How many tasks can run at once, just now."""

    def submit(self, pieces: list[Piece], seconds: float) -> Any:
        """A future for what `work_on` gives."""

    def gather(self, futures: list[Any]) -> list[tuple[list[Done], float]]: ...

    def call_off(self, futures: list[Any]) -> list[Any]:
        """Stop for good, and say which of these tasks will still give a result, in a moment."""


class Threads:
    def __init__(self, settings: Sequence[Setting], count: int, stop: Event) -> None:
        self.settings, self.count, self.stop, self.pool = settings, count, stop, ThreadPoolExecutor(count)

    def cores(self) -> int:
        return self.count

    def submit(self, pieces: list[Piece], seconds: float) -> Any:
        return self.pool.submit(work_on, self.settings, pieces, seconds, self.stop)

    def gather(self, futures: list[Any]) -> list[tuple[list[Done], float]]:
        return [future.result() for future in futures]

    def call_off(self, futures: list[Any]) -> list[Any]:
        self.stop.set()
        return [future for future in futures if not future.cancel()]


@contextmanager
def threads(settings: Sequence[Setting], workers: int) -> Iterator[Crew]:
    # An environment in Python holds the GIL, and may be one object that every run shares.
    compiled = all(isinstance(each.setup.world, MDP) for each in settings)
    crew = Threads(settings, workers if compiled else 1, Event())
    with crew.pool:
        yield crew


def carry_out(pieces: Sequence[Piece], crew: Crew, stop: Event) -> Generator[list[Done], None, None]:
    """Finished pieces, as they come. Once `stop` is set, it gives what was finished by then, and ends.

    A task is as many pieces as take about `TASK_SECONDS`. One that turns out slower hands back those it did not reach.
    """
    waiting, running, finished = deque(pieces), dict[Any, list[Piece]](), SimpleQueue[Any]()
    size = 1
    try:
        while (waiting or running) and not stop.is_set():
            cores = crew.cores()
            seconds = max(TASK_SECONDS, cores / MOST_TASKS_A_SECOND)
            while waiting and len(running) < TASKS_IN_HAND * cores:
                share = len(waiting) // (TASKS_IN_HAND * cores)  # smaller toward the end, so that all finish together
                task = [waiting.popleft() for _ in range(max(1, min(size, share)))]
                future = crew.submit(task, 2 * seconds)
                running[future] = task
                future.add_done_callback(finished.put)
            futures, arrived = _all_ready(finished), list[Done]()
            for future, (done, took) in zip(futures, crew.gather(futures), strict=True):
                waiting.extendleft(running.pop(future)[len(done) :])
                size = min(GROWTH * len(done), int(len(done) * seconds / max(took, 1e-6)))
                arrived += done
            if arrived:
                yield arrived
    finally:
        last = crew.call_off(list(running)) if running else []
    if arrived := [each for done, _ in crew.gather(last) for each in done]:
        yield arrived


def _all_ready(finished: SimpleQueue[Any]) -> list[Any]:
    ready = []
    with suppress(Empty):
        ready.append(finished.get(timeout=POLL_SECONDS))
        while True:
            ready.append(finished.get_nowait())
    return ready
