"""Handing pieces of work to threads or a cluster, and taking back the results as they come."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, Protocol

from tabrl.experiments.plan import Setting
from tabrl.experiments.work import Done, Piece, work_on
from tabrl.model import MDP

TASK_SECONDS = 0.5
MOST_TASKS_A_SECOND = 100  # on a large cluster tasks are made longer, so that its scheduler keeps up
TASKS_IN_HAND = 3  # for each core, so that none waits for its next
GROWTH = 4  # a task has at most this many times the pieces of the last one
POLL_SECONDS = 0.1  # on Windows, an endless wait is deaf to Ctrl-C


class Crew(Protocol):
    """Whoever does the work: the threads here, or a cluster's workers."""

    def cores(self) -> int:
        """How many tasks can run at once, just now."""

    def submit(self, pieces: list[Piece], seconds: float) -> Any:
        """A future for what `work_on` gives."""

    def gather(self, futures: list[Any]) -> list[tuple[list[Done], float]]:
        """The results of these tasks."""

    def runs_under_way(self) -> float:
        """The work that is done but not yet gathered, counted in runs, as far as it is known."""

    def call_off(self, futures: list[Any]) -> list[Any]:
        """Stop for good, and say which of these tasks will still give a result, in a moment."""


class Threads:
    def __init__(self, settings: Sequence[Setting], count: int) -> None:
        self.settings, self.count, self.stop = settings, count, Event()
        self.tasks = SimpleQueue[tuple[Future[Any], list[Piece], float] | None]()
        self.fractions: dict[Piece, float] = {}

    def serve(self) -> None:
        """Do tasks until given None."""
        for future, pieces, seconds in iter(self.tasks.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work_on(self.settings, pieces, seconds, self.stop, self.fractions.__setitem__))
                except BaseException as error:
                    future.set_exception(error)

    def cores(self) -> int:
        return self.count

    def submit(self, pieces: list[Piece], seconds: float) -> Any:
        future = Future[Any]()
        self.tasks.put((future, pieces, seconds))
        return future

    def gather(self, futures: list[Any]) -> list[tuple[list[Done], float]]:
        while wait(futures, POLL_SECONDS).not_done:
            pass
        results = [future.result() for future in futures]
        for done, _ in results:
            for each in done:
                self.fractions.pop(each.piece, None)
        return results

    def runs_under_way(self) -> float:
        return sum(piece.runs * fraction for piece, fraction in self.fractions.copy().items())

    def call_off(self, futures: list[Any]) -> list[Any]:
        self.stop.set()
        return [future for future in futures if not future.cancel()]


@contextmanager
def threads(settings: Sequence[Setting], workers: int) -> Iterator[Crew]:
    """A thread pool would not do: a user's rule may never return, and a pool's threads hold up Python's exit."""
    # An environment in Python holds the GIL, and may be one object that every run shares.
    compiled = all(isinstance(each.setup.world, MDP) for each in settings)
    crew = Threads(settings, workers if compiled else 1)
    serving = [Thread(target=crew.serve, daemon=True) for _ in range(crew.count)]
    for thread in serving:
        thread.start()
    try:
        yield crew
    except KeyboardInterrupt:
        serving = []  # wait for none of them
        raise
    finally:
        for _ in range(crew.count):
            crew.tasks.put(None)
        for thread in serving:
            thread.join()


def carry_out(pieces: Sequence[Piece], crew: Crew, stop: Event) -> Generator[list[Done]]:
    """The pieces that each moment brings, if any. Once `stop` is set, it gives what was finished by then, and ends.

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
            yield arrived
    finally:
        last = crew.call_off(list(running)) if running else []
    if last:
        yield [*done for done, _ in crew.gather(last)]


def _all_ready(finished: SimpleQueue[Any]) -> list[Any]:
    ready = []
    with suppress(Empty):
        ready.append(finished.get(timeout=POLL_SECONDS))
        while True:
            ready.append(finished.get_nowait())
    return ready
