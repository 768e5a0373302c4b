"""What a sweep costs beyond the engine: time, compiling, memory, and a cluster's scheduler.

With --quick, everything is scaled down. Ratios are given in CPU time too, which a busy machine disturbs less.
"""

import logging
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import numpy as np
import psutil
from distributed import Client, LocalCluster
from numba.core import event

import tabrl
from tabrl.agents import best_value, move_toward
from tabrl.experiments.cluster import workers_of
from tabrl.experiments.dispatch import MOST_TASKS_A_SECOND
from tabrl.experiments.plan import plan
from tabrl.experiments.request import Request
from tabrl.experiments.work import RUN

CORES = 2
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def timed(*processes):
    """Gives a list that ends up with the seconds on the clock, and the CPU seconds of this process and each other."""

    def now():
        return np.array([time.perf_counter(), time.process_time(), *(sum(p.cpu_times()[:2]) for p in processes)])

    spent, began = [], now()
    yield spent
    spent += (now() - began).tolist()


def grid(settings):
    """Q-learning on the cliff, for 1,000 episodes."""
    return {"alpha": np.linspace(0.05, 0.5, settings // 20), "epsilon": np.linspace(0.01, 0.2, 20)}


def run_sweep(agent="q-learning", **options):
    """A whole sweep, with its folder and reports. Gives the steps that it took."""
    with tempfile.TemporaryDirectory() as folder:
        result = tabrl.sweep("cliff", agent, out=folder, progress=False, **options)
    rows = [*result.rows, *(row for contest in result.contests for row in contest.fresh)]
    return sum(int(row.sample.records["steps"].sum()) for row in rows)


def engine_rate(calls):
    """Steps a second, and a CPU second, of plain training in large calls: nothing is graded or saved."""
    with timed() as spent:
        middle = {"alpha": 0.275, "epsilon": 0.105, "workers": CORES, "progress": False}
        steps = sum(tabrl.train("cliff", runs=4000, **middle).steps.sum() for _ in range(calls))
    return steps / np.array(spent)


def against_the_engine(settings):
    run_sweep(**grid(40), runs=8)
    before = engine_rate(3)
    with timed() as spent:
        steps = run_sweep(**grid(settings), runs=100, workers=CORES)
    rate, engine = steps / np.array(spent), (before + engine_rate(3)) / 2
    print(f"{settings:,} settings of 100 runs, on {CORES} threads, graded, saved and reported: {spent[0]:.1f} s")
    print(f"  {rate[0] / 1e6:.0f}M steps a second, against the engine's {engine[0] / 1e6:.0f}M")
    print("  share of the engine's rate: {:.0%} by the clock, {:.0%} by CPU time".format(*rate / engine))
    return spent[0] / settings


def compilations():
    never_cached = -time.time() * 1e-30

    def rule(agent, step):
        future = never_cached if step.terminated else best_value(agent, step.next_state)
        move_toward(agent, step.state, step.action, step.reward + agent.gamma * future)

    with event.install_recorder("numba:compile") as recorder:
        run_sweep(rule, **grid(200), runs=8, episodes=50)
    started = [each.data["dispatcher"].py_func.__name__ for _, each in recorder.buffer if each.is_start]
    print(f"Times that the loop was compiled for 200 settings of a new rule: {started.count('advance')}")


def memory(counts):
    print(f"Peak memory of the command, of which a run's summary takes {RUN.itemsize} bytes:")
    peaks = []
    for runs in counts:
        with tempfile.TemporaryDirectory() as folder:
            words = f"sweep cliff sarsa --alpha 0.1,0.2,0.3,0.4,0.5 --episodes 20 --runs {runs // 5} --out".split()
            command = psutil.Popen([sys.executable, "-m", "tabrl", *words, folder], **QUIET)
            peaks.append(0)
            while command.poll() is None:
                peaks[-1] = max(peaks[-1], command.memory_info().rss)
                time.sleep(0.02)
            assert command.returncode == 0
        summaries = RUN.itemsize * runs * 7 / 5  # the two finalists are run again
        print(
            f"  {runs:>9,} runs: {peaks[-1] / 1e6:.0f} MB, or {(peaks[-1] - summaries) / 1e6:.0f} MB without summaries"
        )


def against_threads(client, runs):
    options = grid(200) | {"runs": runs}
    workers = [psutil.Process(nanny.pid) for nanny in client.cluster.workers.values()]
    run_sweep(**grid(40), runs=100, cluster=client)
    with timed() as threads:
        steps = run_sweep(**options, workers=CORES)
    with timed(*workers) as dask:
        assert run_sweep(**options, cluster=client) == steps
    print(f"{CORES} threads took {threads[0]:.1f} s, and {CORES} Dask workers {dask[0]:.1f} s")
    print(f"  Dask's share of that rate: {threads[0] / dask[0]:.0%} by the clock, ", end="")
    print(f"{threads[1] / sum(dask[1:]):.0%} by CPU time")


def cost_of_a_task(client, tasks):
    """Tasks with nothing to do. The scheduler runs in this process, so its cost is counted with the client's."""
    settings, _ = plan(Request.create("cliff", "q-learning"))
    with workers_of(client, settings) as crew, timed() as spent:
        for _ in range(tasks // 10):
            crew.gather([crew.submit([], 0) for _ in range(10)])
    each, task_seconds = spent[1] / tasks, 1000 / MOST_TASKS_A_SECOND
    print(f"Scheduler and client together: {each * 1e3:.1f} ms of CPU for each task, so {1 / each:,.0f} tasks a second")
    print(f"  1,000 cores need tasks of at least {1000 * each:.1f} s. They get tasks of {task_seconds:.0f} s,")
    print(f"  which takes {1000 * each / task_seconds:.0%} of one core")


def main():
    quick = "--quick" in sys.argv
    seconds_each = against_the_engine(200 if quick else 1000)
    compilations()
    memory((10_000, 50_000) if quick else (10_000, 1_000_000))
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
    with LocalCluster(n_workers=CORES, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        against_threads(client, runs=200 if quick else round(100 * 70 / (200 * seconds_each)))  # about a minute
        cost_of_a_task(client, 200 if quick else 1000)


if __name__ == "__main__":
    main()
