"""Policy iteration (Sutton & Barto, 4.3): evaluate exactly, improve, repeat. It also settles every problem at γ = 1.

At γ = 1 it starts from a policy that is sure to end the episode, or to idle for free, wherever any policy is.
It changes an action only for a strictly better one, so a new cycle must gain reward, and then values are unbounded.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import graph
from tabrl.planning.chains import worth_of
from tabrl.planning.dynamics import (
    ROUNDING,
    Dynamics,
    action_values,
    any_action,
    best_of,
    by_state,
    near_best,
)
from tabrl.planning.elimination import Worth
from tabrl.planning.policies import following

NOISE = 64 * ROUNDING  # a gain below this share of the rewards at stake may be rounding
FAINTEST = 1e-280  # values much smaller than this have lost their digits
TIE = 1e-10  # values that differ by less than this share of the rewards at stake are equal


class Problem(NamedTuple):
    world: MDP
    dynamics: Dynamics
    epsilon: float


class Attempt(NamedTuple):
    """A policy and its exact worth."""

    actions: Ints
    acts: Bools  # where this is false, the policy stops, for nothing
    worth: Worth


type Watcher = Callable[[Attempt], None]


def _ignore(stage: Attempt) -> None:
    pass


def attempt(problem: Problem, actions: Ints, acts: Bools | None = None) -> Attempt:
    acts = np.ones(len(actions), np.bool_) if acts is None else acts
    chances = following(problem.world.legal & acts[:, np.newaxis], actions, problem.epsilon)
    return Attempt(actions, acts, worth_of(problem.dynamics, chances))


def optimum(problem: Problem, first: Ints, watch: Watcher = _ignore) -> Attempt:
    """The best policy, improving on `first`. `watch` is shown every policy on the way."""
    current = attempt(problem, first)
    if problem.dynamics.gamma == 1:
        current = _made_safe(problem, current, watch)
    best = _improved(problem, current, watch)
    finishing = _finishing(problem, best)
    if finishing is not best:
        watch(finishing)
    return finishing


def stakes(dynamics: Dynamics, worth: Worth) -> Floats:
    """(states, actions): the rewards at stake after each action, all counted as positive; zero if they are endless."""
    sizes = action_values(dynamics._replace(reward=abs(dynamics.reward)), worth.sizes)
    return np.where(np.isfinite(sizes), sizes, 0.0) + FAINTEST


def tied_for_best(problem: Problem, worth: Worth, share: float = TIE) -> Bools:
    world, dynamics, _ = problem
    return near_best(world.legal, action_values(dynamics, worth.values), share * stakes(dynamics, worth))


def _improved(problem: Problem, current: Attempt, watch: Watcher) -> Attempt:
    while True:
        _refuse_unbounded(problem, current)
        watch(current)
        better = _improve_once(problem, current)
        if better is None:
            return current
        current = better


def _improve_once(problem: Problem, current: Attempt) -> Attempt | None:
    """A better policy, or None if there is none to within rounding."""
    dynamics, old = problem.dynamics, current.worth
    states = np.arange(dynamics.n_states)
    q, sizes = action_values(dynamics, np.where(np.isnan(old.values), -np.inf, old.values)), stakes(dynamics, old)
    best = best_of(problem.world.legal, q)
    margin = NOISE * (sizes[states, best] + sizes[states, current.actions])
    change = q[states, best] > q[states, current.actions] + margin
    if not current.acts.all():
        change = np.where(current.acts, change, state_values(problem, q) > margin)
    while change.any():
        new = attempt(problem, np.where(change, best, current.actions), current.acts | change)
        # Rounding may pass off a tie as a gain, and at γ = 1 tied actions can close a cycle that earns nothing.
        stuck = change & new.worth.loops & ~old.loops & ~(new.worth.values > old.values)
        if dynamics.gamma < 1 or not stuck.any():
            return new if _gains(new.worth.values[change], old.values[change], margin[change]) else None
        change &= ~stuck
    return None


def _gains(new: Floats, old: Floats, margin: Floats) -> bool:
    """True improvement raises every changed state, whereas noise lowers as many as it raises."""
    with np.errstate(invalid="ignore"):
        return bool(np.mean(new > old) > 0.75 or (new > old + 1000 * margin).any())


def state_values(problem: Problem, q: Floats) -> Floats:
    """What each state is worth to one who takes its best action, except when exploring."""
    legal, epsilon = problem.world.legal, problem.epsilon
    best = np.where(any_action(legal), q.max(axis=1), 0.0)
    if not epsilon:
        return best
    mean = q.sum(axis=1, where=legal) / np.maximum(legal.sum(axis=1), 1)
    return np.asarray(mean if epsilon == 1 else (1 - epsilon) * best + epsilon * mean)


def _made_safe(problem: Problem, current: Attempt, watch: Watcher) -> Attempt:
    """At γ = 1, improvement can stall on a policy that never ends, or that pays to end where idling is free."""
    dynamics, legal = problem.dynamics, problem.world.legal
    safe = current
    if not problem.epsilon:  # exploration ends an episode wherever anything does, and never lets one idle
        links = graph.arrivals(problem.world)
        free = by_state(dynamics, dynamics.reward) == 0
        idling = graph.avoiding(links, ~any_action(free), free)
        idles = any_action(idling)
        leaving, leaves = graph.heading_out(dynamics, links, idles, legal)
        safe = attempt(problem, np.select([idles, leaves], [idling.argmax(axis=1), leaving], current.actions))
    _check_endless_states(problem, safe)
    _refuse_unbounded(problem, current)
    sound = np.isfinite(safe.worth.values)
    worse = sound & ~(current.worth.values >= safe.worth.values - NOISE * safe.worth.sizes)
    if not worse.any():
        return current
    watch(current)
    return attempt(problem, np.where(worse, safe.actions, current.actions))


def _check_endless_states(problem: Problem, safe: Attempt) -> None:
    """Where the episode need not end, the value is -inf, unless some cycle gains reward or breaks even."""
    world, dynamics, _ = problem
    endless = ~np.isfinite(safe.worth.values)
    if not (by_state(dynamics, dynamics.reward)[endless] > 0).any():
        return
    # If one may stop anywhere for nothing, values are finite unless a cycle gains.
    stopping = _improved(problem, attempt(problem, safe.actions, ~endless), _ignore).worth
    if problem.epsilon:
        settles = ~np.isnan(
            attempt(problem, best_of(world.legal, action_values(dynamics, stopping.values))).worth.values
        )
    else:
        q, sizes = action_values(dynamics, stopping.values), stakes(dynamics, stopping)
        even = endless[:, np.newaxis] & (q >= stopping.values[:, np.newaxis] - TIE * sizes)
        even &= by_state(dynamics, dynamics.ending) == 0
        settles = ~any_action(graph.avoiding(graph.arrivals(problem.world), ~any_action(even), even))
    if not settles.all():
        raise InputError(
            f"At gamma 1, state {world.state_name(int(settles.argmin()))} of {world.name} has no value: the episode "
            "never ends, and its total reward goes up and down forever. Use a gamma below 1, or a horizon."
        )


def _refuse_unbounded(problem: Problem, current: Attempt) -> None:
    gains = current.worth.values == np.inf
    if gains.any():
        world = problem.world
        chances = following(world.legal & gains[:, np.newaxis], current.actions, problem.epsilon)
        state = graph.recurrent_state(problem.dynamics, chances > 0, gains)
        raise InputError(
            f"At gamma 1, {world.name} has no best value: a cycle through state {world.state_name(state)} gains reward "
            "forever. Use a gamma below 1, or a horizon."
        )


def _finishing(problem: Problem, best: Attempt) -> Attempt:
    """Among policies that tie, prefer one that ends the episode."""
    dynamics, loops = problem.dynamics, best.worth.loops
    if problem.epsilon or not problem.world.episodic or not loops.any():
        return best
    tied = tied_for_best(problem, best.worth, NOISE)
    leaving, leaves = graph.heading_out(dynamics, graph.arrivals(problem.world), ~loops, tied)
    change = loops & leaves
    return attempt(problem, np.where(change, leaving, best.actions)) if change.any() else best
