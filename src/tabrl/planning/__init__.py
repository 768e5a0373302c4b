"""Exact answers for worlds with a model: the best policy, and the worth of any other."""

from tabrl.planning.evaluation import Evaluation, evaluate
from tabrl.planning.fact_sheet import Facts, facts
from tabrl.planning.grading import Grades, grade, quick_scores, scores
from tabrl.planning.graph import NO_GOAL, can_end, reachable
from tabrl.planning.history import Sweep
from tabrl.planning.policies import greedy, policy_table
from tabrl.planning.routes import Route, route
from tabrl.planning.solution import Solution
from tabrl.planning.solver import METHODS, solve

__all__ = [
    "METHODS",
    "NO_GOAL",
    "Evaluation",
    "Facts",
    "Grades",
    "Route",
    "Solution",
    "Sweep",
    "can_end",
    "evaluate",
    "facts",
    "grade",
    "greedy",
    "policy_table",
    "quick_scores",
    "reachable",
    "route",
    "scores",
    "solve",
]
