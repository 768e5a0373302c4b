"""Attending to the person who waits: a progress bar for long work, and Ctrl-C."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

type Report = Callable[[float], None]

QUIET_SECONDS = 0.7  # work that ends sooner shows no bar
PATIENT_SECONDS = 2.0  # people press Ctrl-C several times, and that must not cost them their results


@contextmanager
def progress_bar(title: str, progress: bool | Report) -> Iterator[Report]:
    """A function to call with the fraction done. Until its first call, the bar says that code is compiling."""
    if not isinstance(progress, bool):
        yield progress
        return
    console = Console(stderr=True) if progress else None
    if console and console.is_jupyter:
        yield from _notebook_line(title)
        return
    if not (console and console.is_terminal):
        yield lambda fraction: None
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
    task = bar.add_task(f"{title}: compiling, just this once", total=None)
    delay = threading.Timer(QUIET_SECONDS, bar.start)
    delay.start()
    try:
        yield lambda fraction: bar.update(task, description=title, total=1, completed=fraction)
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()


def _notebook_line(title: str) -> Iterator[Report]:
    """Rich's bar needs widgets that a notebook may lack, so this is a line of text that rewrites itself."""
    handle = import_module("IPython.display").DisplayHandle()
    due, shown = time.monotonic() + QUIET_SECONDS, False

    def report(fraction: float) -> None:
        nonlocal due, shown
        if time.monotonic() > due:
            (handle.update if shown else handle.display)({"text/plain": f"{title}: {fraction:.0%}"}, raw=True)
            due, shown = time.monotonic() + QUIET_SECONDS, True

    try:
        yield report
    finally:
        if shown:
            handle.update({"text/plain": ""}, raw=True)


@contextmanager
def ctrl_c_sets(stop: threading.Event, patience: float = PATIENT_SECONDS) -> Iterator[None]:
    """Let Ctrl-C ask for a stop between steps. Another, `patience` seconds after the first, interrupts as usual."""
    usual = signal.default_int_handler
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return

    presses: list[float] = []

    def ask_to_stop(*_: Any) -> None:
        presses.append(time.monotonic())
        if presses[-1] - presses[0] > patience:
            raise KeyboardInterrupt
        stop.set()

    signal.signal(signal.SIGINT, ask_to_stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def on_threads(work: Callable[[], None], count: int, this_one_too: bool) -> None:
    """Call `work` on so many threads, and wait. Unlike a pool's, a thread that is stuck does not hold up the exit."""
    errors: list[BaseException] = []

    def attempt() -> None:
        try:
            work()
        except BaseException as error:
            errors.append(error)

    others = [threading.Thread(target=attempt, daemon=True) for _ in range(count - this_one_too)]
    for thread in others:
        thread.start()
    if this_one_too:
        attempt()
    for thread in others:
        while thread.is_alive():
            thread.join(0.2)  # on Windows, an endless wait is deaf to Ctrl-C
    if errors:
        raise errors[0]
