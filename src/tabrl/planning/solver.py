"""Finding the best policy."""

from typing import Any

import numpy as np

from tabrl.model.checks import number
from tabrl.planning.chains import worth_of
from tabrl.planning.dynamics import ROUNDING, action_values, by_state, discount, dynamics_of, true_values
from tabrl.planning.policies import following
from tabrl.planning.policy_iteration import Attempt, Problem, best_of, optimum, state_values, tied_for_best
from tabrl.planning.solution import Solution
from tabrl.worlds import model_of


def solve(world: Any, gamma: float | None = None, tolerance: float = 1e-6, *, epsilon: float = 0.0) -> Solution:
    model = model_of(world)
    problem = Problem(model, dynamics_of(model, discount(model, gamma)), number("epsilon", epsilon, 0, 1))
    return exact_solution(problem, exact_optimum(problem))


def exact_optimum(problem: Problem) -> Attempt:
    return optimum(problem, best_of(problem.world.legal, by_state(problem.dynamics, problem.dynamics.reward)))


def exact_solution(problem: Problem, best: Attempt) -> Solution:
    world, dynamics, epsilon = problem
    values, finite = best.worth.values, np.isfinite(best.worth.values)
    q = action_values(dynamics, values)
    residual = abs(state_values(problem, q)[finite] - values[finite]) + 4 * ROUNDING * best.worth.sizes[finite]
    if dynamics.gamma < 1:
        bound = residual.max() / (1 - dynamics.gamma)
    else:
        errors = np.zeros(world.legal.shape)
        errors[finite] = residual[:, np.newaxis]
        chances = following(world.legal, best.actions, epsilon)
        bound = worth_of(dynamics._replace(reward=errors.ravel()), chances).values.max()
    return Solution(
        world=world,
        gamma=dynamics.gamma,
        epsilon=epsilon,
        values=true_values(world, dynamics, values),
        q=q + dynamics.baseline,
        policy=best.actions,
        optimal_actions=tied_for_best(dynamics, best.worth),
        error_bound=float(bound + 4 * ROUNDING * abs(dynamics.baseline)),
    )
