"""The optimum to within rounding: a head start by sweeps, then policy iteration."""

from tabrl.model import MDP
from tabrl.model.arrays import Ints
from tabrl.model.memory import remembered
from tabrl.planning.dynamics import best_of, by_state, dynamics_of
from tabrl.planning.in_place import Threshold
from tabrl.planning.iteration import modified_policy_iteration
from tabrl.planning.policy_iteration import Attempt, Problem, optimum

SMALL = 1_000  # with no more states than this, policy iteration takes a moment from any start
HEAD_START_SWEEPS = 3_000
NEARLY_UNDISCOUNTED = 1 - 1e-6


def exact_optimum(problem: Problem) -> Attempt:
    return optimum(problem, short_sighted(problem) if problem.world.n_states <= SMALL else head_start(problem))


@remembered
def remembered_optimum(world: MDP, gamma: float) -> Attempt:
    return exact_optimum(Problem(world, dynamics_of(world, gamma), epsilon=0.0))


def short_sighted(problem: Problem) -> Ints:
    return best_of(problem.world.legal, by_state(problem.dynamics, problem.dynamics.reward))


def head_start(problem: Problem) -> Ints:
    """A policy at or near the best, even where values are tiny. At γ = 1 a trace of discount makes it hurry."""
    world, dynamics, epsilon = problem
    if dynamics.gamma > NEARLY_UNDISCOUNTED:
        dynamics = dynamics_of(world, NEARLY_UNDISCOUNTED)
    for estimate in modified_policy_iteration(dynamics, epsilon, Threshold(absolute=1e-300, relative=1e-13)):
        if estimate.settled or estimate.sweeps > HEAD_START_SWEEPS:
            break
    return estimate.actions
