"""How far rounding can have taken policy iteration from the truth."""

import numpy as np

from tabrl.model.arrays import Floats, owners
from tabrl.planning.chains import worth_of
from tabrl.planning.dynamics import ROUNDING, Dynamics, by_state
from tabrl.planning.elimination import PATIENT, eliminate
from tabrl.planning.exact import NEARLY_UNDISCOUNTED
from tabrl.planning.policies import following
from tabrl.planning.policy_iteration import Attempt, Problem, state_values


def error_bound(problem: Problem, best: Attempt) -> float:
    """How far the values miss the Bellman equation, added up over all the steps on which that can matter."""
    dynamics, values = problem.dynamics, best.worth.values
    gains, rounding = _gains(dynamics, values)
    bound = _summed_misses(problem, best, gains, rounding)
    if bound > 1e-9:  # large values miss by their own rounding, which mostly cancels: find what is left of it
        correction = _total(problem, best, np.nan_to_num(gains, neginf=0.0))
        gains, more_rounding = _gains(dynamics._replace(reward=gains.ravel()), correction)
        bound = min(bound, abs(correction).max() + _summed_misses(problem, best, gains, rounding + more_rounding))
    if bound > 1e-7 and dynamics.gamma > NEARLY_UNDISCOUNTED:
        bound = min(bound, _elimination_error(problem, best))
    return float(bound + 4 * ROUNDING * (abs(dynamics.baseline) + abs(values[np.isfinite(values)]).max(initial=0)))


def _elimination_error(problem: Problem, best: Attempt) -> float:
    """The safest way over ice can take 1e30 steps. Elimination errs by a share of the stakes, however many steps."""
    dynamics, chances = problem.dynamics, following(problem.world.legal, best.actions, problem.epsilon)
    (values, sizes, _), done = eliminate(dynamics, chances[np.newaxis], np.arange(dynamics.n_states), PATIENT)
    finite = np.isfinite(best.worth.values)
    errors = abs(values[0, finite] - best.worth.values[finite]) + 4 * dynamics.n_states * ROUNDING * sizes[0, finite]
    return float(errors.max()) if done[0] else np.inf


def _gains(dynamics: Dynamics, values: Floats) -> tuple[Floats, Floats]:
    """Q(s, a) - V(s), and its possible rounding error. Values are subtracted first, which keeps that small."""
    pairs = owners(dynamics.first)
    finite = np.where(np.isfinite(values), values, 0.0)
    here = finite[pairs // dynamics.n_actions]
    with np.errstate(invalid="ignore"):
        onward = dynamics.gamma * (values[dynamics.successor] - here) - (1 - dynamics.gamma) * here
    steps = dynamics.chance * np.where(dynamics.terminated, -here, onward)
    gains = dynamics.reward + np.bincount(pairs, steps, len(dynamics.reward))
    sizes = abs(dynamics.reward) + np.bincount(pairs, abs(steps), len(dynamics.reward))
    sizes += (1 - dynamics.gamma) * np.repeat(abs(finite), dynamics.n_actions)
    return by_state(dynamics, gains), by_state(dynamics, np.where(np.isfinite(sizes), 4 * ROUNDING * sizes, 0.0))


def _summed_misses(problem: Problem, best: Attempt, gains: Floats, rounding: Floats) -> float:
    """Without a discount to cut it short, the sum runs along the policy's own episodes."""
    own = np.where(np.isfinite(gains), gains - rounding, 0.0) * following(
        problem.world.legal, best.actions, problem.epsilon
    )
    misses = np.maximum(state_values(problem, gains + rounding), -own.sum(axis=1))
    misses[~np.isfinite(best.worth.values)] = 0.0
    if problem.dynamics.gamma <= NEARLY_UNDISCOUNTED:
        return float(misses.max() / (1 - problem.dynamics.gamma))
    misses[best.worth.loops & (best.worth.sizes == 0)] = 0.0  # idling forever would add them up without end
    return float(_total(problem, best, np.broadcast_to(misses[:, np.newaxis], gains.shape)).max())


def _total(problem: Problem, best: Attempt, rewards: Floats) -> Floats:
    """The policy's values under other rewards, and zero where its own are infinite."""
    chances = following(problem.world.legal, best.actions, problem.epsilon)
    chances[~np.isfinite(best.worth.values)] = 0.0
    return worth_of(problem.dynamics._replace(reward=rewards.flatten()), chances).values
