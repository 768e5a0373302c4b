"""Grading the greedy policies of many Q tables against the optimum."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from threading import Event
from typing import Any

import numpy as np

from tabrl.cores import available_cores
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats
from tabrl.model.checks import whole
from tabrl.model.memory import remembered
from tabrl.planning.bounds import error_bound
from tabrl.planning.chains import worth_of_each
from tabrl.planning.dynamics import at_start, by_state, dynamics_of, ends_evenly, gamma_for
from tabrl.planning.elimination import HASTY, USUAL, Worth, eliminate
from tabrl.planning.exact import remembered_optimum
from tabrl.planning.flow import total_reward
from tabrl.planning.graph import endless_states, reachable
from tabrl.planning.policies import checked_tables, greedy_tables
from tabrl.planning.policy_iteration import FAINTEST, TIE, Problem
from tabrl.planning.scoring import SCORE_EFFORT, score
from tabrl.planning.solution import Solution
from tabrl.planning.solver import exact_solution
from tabrl.worlds import model_of

OUTCOMES_PER_BATCH = 100_000  # small enough to stay in the processor's cache, and for Ctrl-C to be heard
FLOW_SWEEPS = 50  # passes over the model; past that, solving a policy's equations is the better bet
PLAINLY = 1e-6  # a regret above this share of the stakes is no tie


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
    tables, gamma = checked_tables(model, q, ndim=3), gamma_for(model, gamma)
    grader = Grader(model, gamma)
    best = exact_solution(grader.problem, grader.best, _error_bound(model, gamma))
    grades = Grades(best, *map(np.concatenate, zip(*_in_batches(grader.grade, model, tables, workers), strict=True)))
    faint = grader.best_at_starts.sizes.min() < FAINTEST
    if faint and grades.optimal.any() and _discount_hides_rewards(grader.problem):
        milder = grade(model, tables[grades.optimal], gamma**0.5, workers)
        grades.optimal[grades.optimal.copy()] = milder.optimal
    return grades


def scores(world: Any, q: Any, workers: int | None = None) -> Floats:
    """For each table, its greedy policy's expected return, undiscounted, within the episode cap; NaN if it diverged."""
    model = model_of(world)
    return _scores(model, checked_tables(model, q, ndim=3), workers, np.inf)


def quick_scores(world: Any, q: Any, workers: int | None = None) -> Floats:
    """For reports: `scores`, or NaN for every table if that would take more than about a second."""
    model = model_of(world)
    tables = checked_tables(model, q, ndim=3)
    return _scores(model, tables, workers, 2 * SCORE_EFFORT / max(len(tables), 2))


def _scores(world: MDP, tables: Floats, workers: int | None, effort: float) -> Floats:
    given_up = Event()

    def score_batch(batch: Floats, stop: Event) -> Floats:
        found = np.full(len(batch), np.nan)
        if not given_up.is_set():
            chances, diverged = greedy_tables(world, batch)
            for run in np.flatnonzero(~diverged):
                found[run] = score(world, chances[run], effort, stop)
                if np.isnan(found[run]):
                    given_up.set()
                    break
        return found

    found = np.concatenate(_in_batches(score_batch, world, tables, workers))
    return np.full(len(found), np.nan) if given_up.is_set() else found


class Grader:
    """Measures policies against a world's optimum at one discount."""

    def __init__(self, world: MDP, gamma: float) -> None:
        self.problem = Problem(world, dynamics_of(world, gamma), epsilon=0.0)
        self.best, self.starts = remembered_optimum(world, gamma), np.flatnonzero(world.start)
        self.best_at_starts = self.best.worth.at(self.starts)
        self._last: tuple[object, Worth] = None, self.best_at_starts  # a batch of policies, and their worth

    def grade(self, tables: Floats, stop: Event) -> tuple[Any, ...]:
        """The arrays of `Grades`."""
        (world, dynamics, _), best = self.problem, self.best_at_starts
        chances, diverged = greedy_tables(world, tables)
        key, (last_key, worth) = (len(chances), np.packbits(chances > 0).tobytes()), self._last
        if key != last_key:  # where no run has found a reward, all have one policy
            self._last = key, (worth := self._worth_at_starts(chances, stop))
        values, sizes, loops = worth
        lost, start = ~np.isfinite(values), world.start[self.starts]
        shortfall = np.where(lost, np.inf, best.values - np.where(lost, 0.0, values))
        matches = ~lost & (shortfall <= TIE * (sizes + best.sizes + FAINTEST)) & (best.loops | ~loops)
        value = (np.where(lost, -np.inf, values) * start).sum(axis=1) + dynamics.baseline
        regret = (np.where(matches, 0.0, np.maximum(shortfall, 0.0)) * start).sum(axis=1)
        value[diverged] = regret[diverged] = np.nan
        return value, regret, matches.all(axis=1) & ~diverged, np.any(loops, axis=1) & world.episodic, diverged

    def _worth_at_starts(self, chances: Floats, stop: Event) -> Worth:
        dynamics, starts = self.problem.dynamics, self.starts
        mixed = ends_evenly(dynamics) and dynamics.gamma < 1  # as in random models, where elimination soon fills up
        everywhere, done = eliminate(dynamics, chances, starts, HASTY if mixed else USUAL)
        worth = everywhere.at(starts)
        for run in np.flatnonzero(~done):
            if stop.is_set():
                break
            found = self._plainly_worse(chances[run]) or worth_of_each(dynamics, chances[[run]], starts).at(starts)
            worth.values[run], worth.sizes[run], worth.loops[run] = found
        return worth

    def _plainly_worse(self, chances: Floats) -> Worth | None:
        """A policy that is far from optimal needs only its mean over the starts, which spares the rest of the world.

        Each start is given the mean regret. Returns None if the policy may be optimal, or this would take long.
        """
        (world, dynamics, _), best = self.problem, self.best_at_starts
        if dynamics.gamma == 1:
            return None
        scale, effort = float(best.sizes.min()), FLOW_SWEEPS * len(world.reward)
        value = total_reward(dynamics, chances, world.start, self._stakes, scale=scale, effort=effort)
        regret = at_start(world, self.best.worth.values) - value
        if not regret > PLAINLY * (self._stakes[self.starts] + best.sizes + FAINTEST).max():
            return None
        loops = endless_states(world, chances > 0)[1][self.starts] if world.episodic else best.loops
        return Worth(best.values - regret, best.sizes, loops)

    @cached_property
    def _stakes(self) -> Floats:
        """No policy does better than the best, or worse than by repeating the worst of all actions."""
        dynamics = self.problem.dynamics
        repeated = dynamics.reward / (1 - dynamics.gamma * (1 - dynamics.ending))
        return abs(self.best.worth.values).clip(min=-repeated.min(where=repeated > -np.inf, initial=0.0))


@remembered
def _error_bound(world: MDP, gamma: float) -> float:
    return error_bound(Problem(world, dynamics_of(world, gamma), epsilon=0.0), remembered_optimum(world, gamma))


def _discount_hides_rewards(problem: Problem) -> bool:
    """Thousands of steps from the goal, every value rounds to zero. Routes are then compared at a milder discount."""
    world, dynamics, _ = problem
    rewards = by_state(dynamics, dynamics.reward)[world.legal & reachable(world)[:, np.newaxis]]
    return 0 < dynamics.gamma < 0.99 and bool((rewards > 0).any())


def _in_batches[Part](
    work: Callable[[Floats, Event], Part], world: MDP, tables: Floats, workers: int | None
) -> list[Part]:
    workers = available_cores() if workers is None else whole("workers", workers, 1)
    size = 1 + OUTCOMES_PER_BATCH // len(world.reward)
    batches = [tables[begin : begin + size] for begin in range(0, max(len(tables), 1), size)]
    stop = Event()
    if len(batches) == 1 or workers == 1:
        return [work(batch, stop) for batch in batches]
    with ThreadPoolExecutor(workers) as pool:
        try:
            return list(pool.map(lambda batch: work(batch, stop), batches))
        finally:
            stop.set()  # after Ctrl-C, the pool still waits for the batches that have begun
