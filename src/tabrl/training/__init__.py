"""The training loop, its threads, and results."""

from tabrl.training.api import compare, train
from tabrl.training.comparison import Comparison
from tabrl.training.playing import play
from tabrl.training.recipes import Recipe, recipe
from tabrl.training.result import Interrupted, Result
from tabrl.training.settings import Settings
from tabrl.training.stepper import Move, Stepper
from tabrl.training.storage import load
from tabrl.training.trace import trace
from tabrl.training.watching import record_episode, watch

__all__ = [
    "Comparison",
    "Interrupted",
    "Move",
    "Recipe",
    "Result",
    "Settings",
    "Stepper",
    "compare",
    "load",
    "play",
    "recipe",
    "record_episode",
    "trace",
    "train",
    "watch",
]
