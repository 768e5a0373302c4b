"""Figure 6.3 at the book's full size, against the engine's own rate on all cores. It takes about a minute."""

import tempfile
import threading
import time
from unittest import mock

import psutil

import tabrl
from benchmarks.learning import RUNS, STEPS, median_seconds, training


def timed(job):
    """Seconds by the clock, and seconds of processor time, which other programs disturb less."""
    began, used = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - began, time.process_time() - used


def peak_memory_during(job):
    """The job's result, and the most bytes that this process held meanwhile."""
    process, done, seen = psutil.Process(), threading.Event(), []

    def watch():
        while not done.wait(0.01):
            seen.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    result = job()
    done.set()
    return result, max(seen)


def main():
    train, steps = tabrl.train, []

    def counting(*arguments, **options):
        result = train(*arguments, **options)
        steps.append(int(result.steps.sum()))
        return result

    engine = training("CliffWalking-v1", workers=None)
    with tempfile.TemporaryDirectory() as folder:
        tabrl.draw_book("example-6.6", out=folder, progress=False)  # compiles the three agents
        (before,) = median_seconds(engine)
        with mock.patch.object(tabrl, "train", counting):
            (seconds, used), peak = peak_memory_during(
                lambda: timed(lambda: tabrl.draw_book("6.3", out=folder, progress=False))
            )
    (after,) = median_seconds(engine)
    engine_used = min(timed(engine)[1] for _ in range(9))

    rate, engine_rate = sum(steps) / seconds, RUNS * STEPS / min(before, after)
    print(
        f"Figure 6.3: {sum(steps) / 1e9:.2f} billion steps in {seconds:.0f} s, or {rate / 1e6:.0f}M steps/s; "
        f"{rate / engine_rate:.2f}x Q-learning's {engine_rate / 1e6:.0f}M on all cores "
        f"({sum(steps) / used * engine_used / (RUNS * STEPS):.2f}x by processor time); peak memory {peak / 1e9:.2f} GB"
    )


if __name__ == "__main__":
    main()
