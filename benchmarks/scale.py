"""Seconds for every stage of a job on inputs that nothing was tuned for, and for the commands, cold and warm."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from matplotlib.figure import Figure

import tabrl

JOBS = {
    "301x301 maze": ("maze", {"size": 301}, {"runs": 8, "steps": 2_000_000}),
    "100 actions": ("random", {"states": 200, "actions": 100}, {"steps": 20_000}),
    "50 outcomes an action": ("random", {"states": 500, "branching": 50}, {"steps": 20_000}),
    "one run of 2M episodes": ("cliff", {}, {"runs": 1, "episodes": 2_000_000}),
    "100,000 runs of 10": ("FrozenLake-v1", {}, {"runs": 100_000, "episodes": 10}),
    "1,000 runs of 10,000": ("cliff", {}, {"runs": 1000, "episodes": 10_000}),
}
COMMANDS = ["--help", "solve cliff", "compare cliff q-learning sarsa", "train cliff --plot cliff.png", "train Taxi-v4"]


def stages(name, world_options, options, folder):
    """Does each stage of a job, and then yields its name."""
    world = tabrl.world(name, **world_options)
    yield "build"
    result = tabrl.train(world, progress=False, **options)
    yield f"train {result.steps.sum() / 1e6:,.0f}M steps"
    str(result)
    yield "grade and report"
    result.plot(Figure()).savefig(folder / "figure.png")
    yield "draw"
    result.save(folder / "result.npz")
    yield "save"
    tabrl.load(folder / "result.npz")
    yield "load"


def timed(steps):
    began = time.perf_counter()
    for step in steps:
        yield f"{step} {time.perf_counter() - began:.2f}"
        began = time.perf_counter()


def cold_and_warm(command, folder):
    environment = os.environ | {"TABRL_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
    for state in ("cold", "warm"):
        words = [sys.executable, "-m", "tabrl", *command.split()]
        subprocess.run(words, cwd=folder, env=environment, check=True, capture_output=True)
        yield state


def main():
    with tempfile.TemporaryDirectory() as folder:
        for title, job in JOBS.items():
            list(stages(*job, Path(folder)))  # compiles
            print(f"{title}: {', '.join(timed(stages(*job, Path(folder))))}", flush=True)
        for command in COMMANDS:
            print(f"tabrl {command}: {', '.join(timed(cold_and_warm(command, folder)))}", flush=True)


if __name__ == "__main__":
    main()
