"""The algorithms, and everything that is needed to write another."""

from tabrl.agents.agent import Agent, Step
from tabrl.agents.algorithm import Algorithm, algorithm
from tabrl.agents.catalogue import algorithms, find_algorithm
from tabrl.agents.exploration import target_probability
from tabrl.agents.memory import Episode, Model, PriorityQueue, QTable, Table, Trace, Traces, TwoQTables
from tabrl.agents.options import Option
from tabrl.agents.schedules import exponential, linear
from tabrl.agents.values import (
    action_probability,
    best_action,
    best_value,
    expected_value,
    greedy_probability,
    is_legal,
    move_toward,
    move_value_toward,
    random_below,
    random_fraction,
    state_value,
    with_table,
)

__all__ = [
    "Agent", "Algorithm", "Episode", "Model", "Option", "PriorityQueue", "QTable", "Step", "Table", "Trace", "Traces",
    "TwoQTables",
    "action_probability", "algorithm", "algorithms", "best_action", "best_value", "expected_value", "exponential",
    "find_algorithm", "greedy_probability", "is_legal", "linear", "move_toward", "move_value_toward", "random_below",
    "random_fraction", "state_value", "target_probability", "with_table",
]  # fmt: skip
