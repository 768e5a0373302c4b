"""Finding the best policy."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tabrl.errors import InputError, unknown
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.model.checks import flag, number, whole
from tabrl.planning import exact, iteration
from tabrl.planning.bounds import error_bound
from tabrl.planning.dynamics import (
    ROUNDING,
    action_values,
    dynamics_of,
    ends_evenly,
    gamma_for,
    is_deterministic,
    near_best,
    true_values,
)
from tabrl.planning.elimination import Worth
from tabrl.planning.history import MOST_SWEEPS, History
from tabrl.planning.in_place import Threshold
from tabrl.planning.policies import checked_actions
from tabrl.planning.policy_iteration import FAINTEST, Attempt, Problem, attempt, optimum, tied_for_best
from tabrl.planning.solution import Solution
from tabrl.planning.synchronous import Synchronous
from tabrl.worlds import model_of

METHODS = ("auto", "value-iteration", "policy-iteration", "modified-policy-iteration", "backward-induction")
SMALL_IF_MIXED = 100  # states; random models are quick to sweep, and slow to eliminate
MOST_GUIDED = 250_000  # states; beyond that, exact evaluation costs more than it saves
MOST_STEPS, MOST_CHOICES = 1_000_000, 1_000_000_000  # in a policy for each step of a horizon


def solve(
    world: Any,
    gamma: float | None = None,
    tolerance: float = 1e-6,
    *,
    method: str = "auto",
    epsilon: float = 0.0,
    horizon: int | None = None,
    first_policy: Any = None,
    history: bool = False,
) -> Solution:
    """Find the optimal values, each to within `tolerance`, and a policy that attains them.

    `gamma` defaults to the world's own. With `epsilon`, that share of steps take a random legal action, and the answer
    is the best ε-greedy policy. With `horizon`, only that many steps count. `first_policy`, an action for each state,
    is where policy iteration starts. `history` keeps every sweep.
    """
    model, tolerance = model_of(world), number("tolerance", tolerance, 0)
    method = _chosen(method, horizon, first_policy, flag("history", history))
    gamma = gamma_for(model, gamma)
    dynamics = dynamics_of(model, gamma, method not in ("value-iteration", "backward-induction"))
    problem, kept = Problem(model, dynamics, number("epsilon", epsilon, 0, 1)), History(model, history)
    if method == "backward-induction":
        solution = _backward_induction(problem, horizon, kept)
    elif method == "policy-iteration":
        first = exact.short_sighted(problem) if first_policy is None else checked_actions(model, first_policy)
        solution = _policy_iteration(problem, first, kept)
    elif method == "value-iteration":
        solution = _value_iteration(problem, tolerance, kept)
    elif method == "modified-policy-iteration":
        solution = _modified_policy_iteration(problem, tolerance, kept)
    else:
        solution = _quickest(problem, tolerance)
    if not solution.error_bound <= tolerance:
        raise _stopped_short(solution, tolerance)
    return replace(solution, method=solution.method if method == "auto" else method, history=tuple(kept.sweeps))


def exact_solution(problem: Problem, best: Attempt, bound: float | None = None) -> Solution:
    world, dynamics, epsilon = problem
    return Solution(
        world=world,
        gamma=dynamics.gamma,
        epsilon=epsilon,
        method="policy-iteration",
        values=true_values(dynamics, best.worth.values),
        policy=best.actions.copy(),
        error_bound=error_bound(problem, best) if bound is None else bound,
        _compare_actions=partial(_compare_exactly, problem, best.worth),
    )


def _chosen(method: str, horizon: int | None, first_policy: Any, history: bool) -> str:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    for name, given, needed in (
        ("horizon", horizon, "backward-induction"),
        ("first_policy", first_policy, "policy-iteration"),
    ):
        if given is not None:
            if method not in ("auto", needed):
                raise InputError(f"{name} goes with the method {needed}, not {method}. Leave one of them out.")
            method = needed
    return "value-iteration" if method == "auto" and history else method


def _quickest(problem: Problem, tolerance: float) -> Solution:
    world, dynamics, epsilon = problem
    small = world.n_states <= (SMALL_IF_MIXED if ends_evenly(dynamics) else exact.SMALL)
    if small or (is_deterministic(world) and not epsilon) or dynamics.gamma > exact.NEARLY_UNDISCOUNTED:
        return exact_solution(problem, exact.exact_optimum(problem))
    unkept, guide = History(world, wanted=False), None
    if epsilon and world.n_states <= MOST_GUIDED:  # exploring sweeps carry news slowly, so begin near the answer
        guide = attempt(problem, exact.remembered_optimum(world, dynamics.gamma).actions)
    estimates = _estimates(problem, tolerance, guide.worth.values if guide else None)
    solution = _converge(problem, estimates, tolerance, exact.HEAD_START_SWEEPS, unkept)
    if guide:  # where every value has rounded to zero, only the guide knows the way
        np.copyto(solution.policy, guide.actions, where=guide.worth.sizes < FAINTEST)
    return solution if solution.error_bound <= tolerance else _policy_iteration(problem, solution.policy, unkept)


def _policy_iteration(problem: Problem, first: Ints, kept: History) -> Solution:
    def watch(stage: Attempt) -> None:
        kept.add(problem.dynamics, stage.worth.values, stage.actions)

    return exact_solution(problem, optimum(problem, first, watch))


def _modified_policy_iteration(problem: Problem, tolerance: float, kept: History) -> Solution:
    if problem.dynamics.gamma == 1:  # sweeps alone prove nothing
        return _policy_iteration(problem, exact.head_start(problem), kept)
    return _converge(problem, _estimates(problem, tolerance), tolerance, MOST_SWEEPS, kept)


def _estimates(problem: Problem, tolerance: float, start: Floats | None = None) -> Iterable[iteration.Estimate]:
    threshold = Threshold(absolute=tolerance * (1 - problem.dynamics.gamma) / 2, relative=8 * ROUNDING)
    return iteration.modified_policy_iteration(problem.dynamics, problem.epsilon, threshold, start)


def _value_iteration(problem: Problem, tolerance: float, kept: History) -> Solution:
    world, dynamics, epsilon = problem
    kept.add(dynamics, np.zeros(world.n_states))
    estimates = iteration.value_iteration(dynamics, epsilon)
    if dynamics.gamma < 1:
        return _converge(problem, estimates, tolerance, MOST_SWEEPS, kept)
    # Undiscounted sweeps can settle on wrong values, or never settle, so they are measured against the exact answer.
    solution = exact_solution(problem, exact.exact_optimum(problem))
    finite = np.isfinite(solution.values)
    for estimate in estimates:
        kept.add(dynamics, estimate.values)
        error = float(abs(estimate.values - solution.values).max(where=finite, initial=0))
        if error <= tolerance:
            return solution
        if estimate.sweeps >= MOST_SWEEPS:
            break
    return replace(solution, method="value-iteration", error_bound=error)


def _converge(
    problem: Problem, estimates: Iterable[iteration.Estimate], tolerance: float, most_sweeps: int, kept: History
) -> Solution:
    world, dynamics, epsilon = problem
    for estimate in estimates:
        kept.add(dynamics, estimate.values)
        error = float(estimate.error) + 4 * ROUNDING * abs(dynamics.baseline)
        if error <= tolerance or estimate.sweeps >= most_sweeps:
            break
    values = estimate.values + estimate.shift
    return Solution(
        world=world,
        gamma=dynamics.gamma,
        epsilon=epsilon,
        method="modified-policy-iteration",
        values=true_values(dynamics, values),
        policy=estimate.actions,
        error_bound=error,
        _compare_actions=partial(_compare_actions, problem, values, estimate.actions, error),
    )


def _backward_induction(problem: Problem, horizon: int | None, kept: History) -> Solution:
    world, dynamics, epsilon = problem
    if horizon is None and world.time_limit is None:
        raise InputError(f"Backward induction needs a horizon, since {world.name} has no time limit. Give one.")
    most = min(MOST_STEPS, MOST_CHOICES // world.n_states)
    steps = whole("horizon", world.time_limit if horizon is None else horizon, 1, most)
    kept.check_room(steps + 1)
    sweeper, error = Synchronous(dynamics, epsilon, np.zeros(world.n_states)), 0.0
    policies = np.empty((steps, world.n_states), np.min_scalar_type(-world.n_actions))
    kept.add(dynamics, sweeper.values)
    for step in reversed(range(steps)):
        change = sweeper.improve()
        policies[step] = sweeper.actions
        error = dynamics.gamma * error + 4 * ROUNDING * change.size
        kept.add(dynamics, sweeper.values)
    return Solution(
        world=world,
        gamma=dynamics.gamma,
        epsilon=epsilon,
        method="backward-induction",
        values=sweeper.values,
        policy=sweeper.actions,
        error_bound=error,
        horizon=steps,
        policy_by_step=policies,
        _compare_actions=partial(_compare_actions, problem, sweeper.previous, sweeper.actions, error),
    )


def _compare_actions(problem: Problem, values: Floats, policy: Ints, error: float) -> tuple[Floats, Bools]:
    world, dynamics, _ = problem
    q = action_values(dynamics, values)
    best = near_best(world.legal, q, error)
    best[np.arange(len(best)), policy] = True
    return q + dynamics.baseline, best & world.legal


def _compare_exactly(problem: Problem, worth: Worth) -> tuple[Floats, Bools]:
    """Putting the baseline back must not round a worse action up to a tie with the best."""
    best, q = tied_for_best(problem, worth), action_values(problem.dynamics, worth.values) + problem.dynamics.baseline
    return np.where(best, q, np.minimum(q, np.nextafter(q.max(axis=1, keepdims=True), -np.inf))), best


def _stopped_short(solution: Solution, tolerance: float) -> InputError:
    reached = f"{solution.error_bound:.1g}"
    if solution.method in ("policy-iteration", "backward-induction"):
        return InputError(
            f"{solution.world.name} cannot be solved to a tolerance of {tolerance:g}: rounding alone may put "
            f"its values off by {reached}. Give a wider tolerance, such as {10 * float(reached):g}."
        )
    return InputError(
        f"Sweeps did not solve {solution.world.name} to a tolerance of {tolerance:g}: the values may still be off by "
        f"{reached}. Use the method auto or policy-iteration, or a wider tolerance."
    )
