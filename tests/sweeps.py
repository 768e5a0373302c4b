"""What the tests of sweeps share."""

import os
import subprocess
import sys
import time

import numpy as np

import tabrl

SMALL = {"alpha": [0.1, 0.5], "runs": 12, "episodes": 40}

RULE = """
from tabrl.agents import algorithm, best_value
from helpers import nudge

@algorithm("mine")
def mine(agent, step, boost=1.0):
    future = 0.0 if step.terminated else best_value(agent, step.next_state)
    error = step.reward + agent.gamma * future - agent.q[step.state, step.action]
    agent.q[step.state, step.action] += nudge(agent.alpha, boost, error)
"""
HELPERS = "def nudge(alpha, boost, error):\n    return alpha * boost * boost / boost * error\n"


def write_rule(folder):
    """A rule with a helper beside it. A large boost makes it diverge, and one of 0 makes it divide by zero."""
    (folder / "helpers.py").write_text(HELPERS)
    (folder / "mine.py").write_text(RULE)
    return str(folder / "mine.py")


def small_sweep(world="cliff", agent="q-learning", **options):
    return tabrl.sweep(world, agent, **SMALL | options)


def assert_same(one, other):
    np.testing.assert_equal(one.to_dict(), other.to_dict())
    assert [row.sample.records.tobytes() for row in one.rows] == [row.sample.records.tobytes() for row in other.rows]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def start(*words, **options):
    """Python in a process of its own, which finds modules where this one does."""
    paths = [*options.pop("paths", ()), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    return subprocess.Popen([sys.executable, *map(str, words)], env=environment, text=True, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
