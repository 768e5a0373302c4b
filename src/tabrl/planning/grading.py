"""Grading the greedy policies of many Q tables against the optimum."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from tabrl.cores import available_cores
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats
from tabrl.model.checks import whole
from tabrl.planning.chains import worth_of_each
from tabrl.planning.dynamics import by_state, discount, dynamics_of
from tabrl.planning.exact import exact_optimum
from tabrl.planning.graph import reachable
from tabrl.planning.policies import checked_tables, greedy_tables
from tabrl.planning.policy_iteration import FAINTEST, TIE, Attempt, Problem
from tabrl.planning.scoring import score
from tabrl.planning.solution import Solution
from tabrl.planning.solver import exact_solution
from tabrl.worlds import model_of

Part = TypeVar("Part")

OUTCOMES_PER_BATCH = 100_000  # small enough to stay in the processor's cache, and for Ctrl-C to be heard
DISCOUNTS_REMEMBERED = 8

_optima: WeakKeyDictionary[MDP, dict[float, Attempt]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Grades:
    """Each array has one entry for each run."""

    best: Solution
    value: Floats  # of the greedy policy, at the start
    regret: Floats
    optimal: Bools
    loops: Bools
    diverged: Bools  # the table holds NaN or an infinity, so its value and regret are NaN


def grade(world: Any, q: Any, gamma: float | None = None, workers: int | None = None) -> Grades:
    """Grade tables of shape (runs, states, actions). A greedy policy takes tied actions equally often.

    A run is optimal when, from every start, it falls short by less than 1e-10 of the rewards at stake, and it does not
    loop where the best policy finishes. At γ = 1, a run whose total reward never settles is worth -inf.
    """
    model = model_of(world)
    tables, dynamics = checked_tables(model, q, ndim=3), dynamics_of(model, discount(model, gamma))
    problem = Problem(model, dynamics, epsilon=0.0)
    best, starts = _remembered_optimum(problem), np.flatnonzero(model.start)
    best_values, best_sizes, best_loops = best.worth.at(starts)

    def grade_batch(batch: Floats) -> tuple[Any, ...]:
        chances, diverged = greedy_tables(model, batch)
        values, sizes, loops = worth_of_each(dynamics, chances, starts).at(starts)
        lost = ~np.isfinite(values)
        shortfall = np.where(lost, np.inf, best_values - np.where(lost, 0.0, values))
        matches = ~lost & (shortfall <= TIE * (sizes + best_sizes + FAINTEST)) & (best_loops | ~loops)
        value = (np.where(lost, -np.inf, values) * model.start[starts]).sum(axis=1) + dynamics.baseline
        regret = (np.where(matches, 0.0, np.maximum(shortfall, 0.0)) * model.start[starts]).sum(axis=1)
        value[diverged] = regret[diverged] = np.nan
        return value, regret, matches.all(axis=1) & ~diverged, np.any(loops, axis=1) & model.episodic, diverged

    columns = zip(*_in_batches(grade_batch, model, tables, workers), strict=True)
    grades = Grades(exact_solution(problem, best), *map(np.concatenate, columns))
    if grades.optimal.any() and best_sizes.min() < FAINTEST and _discount_hides_rewards(problem):
        milder = grade(model, tables[grades.optimal], dynamics.gamma**0.5, workers)
        grades.optimal[grades.optimal.copy()] = milder.optimal
    return grades


def scores(world: Any, q: Any, workers: int | None = None) -> Floats:
    """For each table, its greedy policy's expected return, undiscounted, within the episode cap; NaN if it diverged."""
    model = model_of(world)
    tables, dynamics = checked_tables(model, q, ndim=3), dynamics_of(model, 1.0)

    def score_batch(batch: Floats) -> Floats:
        chances, diverged = greedy_tables(model, batch)
        return np.where(diverged, np.nan, [score(model, dynamics, policy) for policy in chances])

    return np.concatenate(_in_batches(score_batch, model, tables, workers))


def _remembered_optimum(problem: Problem) -> Attempt:
    """Checkpoints and sweeps grade in one world again and again, and solving it can cost more than the grading."""
    known, gamma = _optima.get(problem.world, {}), problem.dynamics.gamma
    if gamma not in known:
        known = dict([*known.items(), (gamma, exact_optimum(problem))][-DISCOUNTS_REMEMBERED:])
        _optima[problem.world] = known
    return known[gamma]._replace(actions=known[gamma].actions.copy())  # the caller gets these, and may change them


def _discount_hides_rewards(problem: Problem) -> bool:
    """Thousands of steps from the goal, every value rounds to zero. Routes are then compared at a milder discount."""
    world, dynamics, _ = problem
    rewards = by_state(dynamics, dynamics.reward)[world.legal & reachable(world)[:, np.newaxis]]
    return 0 < dynamics.gamma < 0.99 and bool((rewards > 0).any())


def _in_batches(work: Callable[[Floats], Part], world: MDP, tables: Floats, workers: int | None) -> list[Part]:
    workers = available_cores() if workers is None else whole("workers", workers, 1)
    size = 1 + OUTCOMES_PER_BATCH // len(world.reward)
    batches = [tables[begin : begin + size] for begin in range(0, max(len(tables), 1), size)]
    if len(batches) == 1 or workers == 1:
        return [work(batch) for batch in batches]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(work, batches))
