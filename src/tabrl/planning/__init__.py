"""Exact answers for worlds with a model: the best policy, and the worth of any other."""

from tabrl.planning.evaluation import Evaluation, evaluate
from tabrl.planning.grading import Grades, grade, scores
from tabrl.planning.graph import can_end, reachable
from tabrl.planning.policies import greedy, policy_table
from tabrl.planning.routes import Route, route
from tabrl.planning.solution import Solution
from tabrl.planning.solver import solve

__all__ = [
    "Evaluation",
    "Grades",
    "Route",
    "Solution",
    "can_end",
    "evaluate",
    "grade",
    "greedy",
    "policy_table",
    "reachable",
    "route",
    "scores",
    "solve",
]
