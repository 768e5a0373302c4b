"""tabrl: a workbench for tabular reinforcement learning.

Names load on first use, so that importing the package (and `tabrl --help`) does not wait for Numba.
"""

from tabrl import _gymnasium_hook
lazy from tabrl import worlds
lazy from tabrl.agents import algorithm, algorithms, exponential, linear
lazy from tabrl.diagnosis import check, doctor
lazy from tabrl.errors import InputError
lazy from tabrl.experiments import Sweep, sweep
lazy from tabrl.experiments.book import draw_book
lazy from tabrl.model import MDP
lazy from tabrl.planning import evaluate, solve
lazy from tabrl.training import (
    Comparison,
    Interrupted,
    Result,
    Stepper,
    compare,
    load,
    play,
    record_episode,
    trace,
    train,
    watch,
)
lazy from tabrl.worlds import save_world, to_env, world

__all__ = [
    "MDP",
    "Comparison",
    "InputError",
    "Interrupted",
    "Result",
    "Stepper",
    "Sweep",
    "algorithm",
    "algorithms",
    "check",
    "compare",
    "doctor",
    "draw_book",
    "evaluate",
    "exponential",
    "linear",
    "load",
    "play",
    "record_episode",
    "save_world",
    "solve",
    "sweep",
    "to_env",
    "trace",
    "train",
    "watch",
    "world",
    "worlds",
]

_gymnasium_hook.install()
