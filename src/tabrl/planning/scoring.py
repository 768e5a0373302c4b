"""Scores: expected returns, undiscounted, within the episode cap."""

import math
from threading import Event

import numpy as np

from tabrl.kernel import kernel
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats
from tabrl.model.memory import remembered
from tabrl.model.search import steps_from_start
from tabrl.planning.dynamics import Dynamics, action_value, at_start, is_deterministic, undiscounted
from tabrl.planning.exact import SMALL, remembered_optimum
from tabrl.planning.flow import PRECISION, total_reward
from tabrl.planning.graph import reachable
from tabrl.planning.policies import following

# Reports leave out a figure that needs more than these, counted in outcomes: a second's work or two.
BEST_SCORE_EFFORT = 3e9
SCORE_EFFORT = 3e8


def score(world: MDP, chances: Floats, effort: float = np.inf, stop: Event | None = None) -> float:
    """A policy's score; NaN if it takes more than `effort`, or if `stop` is set."""
    dynamics, stakes = undiscounted(world), _stakes(world)
    return total_reward(dynamics, chances, world.start, stakes, world.episode_cap, effort=effort, stop=stop)


@remembered
def _stakes(world: MDP) -> Floats:
    return np.full(world.n_states, world.episode_cap * abs(world.reward).max())


@remembered
def best_score(world: MDP, effort: float = np.inf) -> float:
    """The highest score of any policy, by backward induction; NaN if it would take more than `effort`."""
    if (known := _shortest_paths_score(world)) is not None:
        return known
    dynamics, reached, (values, later) = undiscounted(world), reachable(world), np.zeros((2, world.n_states))
    most_sweeps, breadth, doubts = effort / len(world.reward), int(steps_from_start(world)[reached].max()), []
    for left in reversed(range(world.episode_cap)):
        values, later = later, values
        low, high, size = _back_up(dynamics, reached, later, values)
        # No sweep to come changes any value by more, or by less, than this one changed some value.
        low, high = (min(low, 0), max(high, 0)) if world.episodic else (low, high)
        if left * (high - low) <= PRECISION * size:
            break
        doubts.append(high - low)
        if most_sweeps < world.episode_cap and _sweeps_needed(doubts, PRECISION * size / left, breadth) > most_sweeps:
            return np.nan
    return at_start(world, values) + (0.0 if world.episodic else left * (low + high) / 2)


@kernel
def _back_up(dynamics: Dynamics, reached: Bools, later: Floats, values: Floats) -> tuple[float, float, float]:
    """One more step to go. Returns the least and the most that it adds to a value, and the largest value's size."""
    low, high, size = np.inf, -np.inf, 0.0
    for state in range(dynamics.n_states):
        if reached[state]:
            best = -np.inf
            for pair in range(state * dynamics.n_actions, (state + 1) * dynamics.n_actions):
                best = max(best, action_value(dynamics, pair, later))
            values[state] = best
            low, high, size = min(low, best - later[state]), max(high, best - later[state]), max(size, abs(best))
    return low, high, size


def _sweeps_needed(doubts: list[float], enough: float, breadth: int) -> float:
    """A hopeful guess at when doubt will be down to `enough`, in a world that takes `breadth` steps to cross."""
    done, halfway, last = len(doubts), doubts[len(doubts) // 2], doubts[-1]
    if halfway < doubts[0] / 100 and 0 < enough < last < halfway:  # say that it falls twice as fast as it has of late
        return done + done / 4 * math.log(last / enough) / math.log(halfway / last)
    if done > 32 and math.isclose(last, halfway):  # news is on its way; when it arrives, doubt may drop all at once
        return max(done, breadth)
    return done


def _shortest_paths_score(world: MDP) -> float | None:
    """In a large world without chance, where no step gains on the way, the best route is best if it fits in the cap.

    That spares one sweep for each step of a long maze.
    """
    if world.n_states <= SMALL or not is_deterministic(world):
        return None
    steps = world.reward[~world.terminated]
    if not len(steps) or steps.max() > 0:
        return None
    best = remembered_optimum(world, 1.0)
    values = best.worth.values[world.start > 0]
    if (values < steps.max() * world.episode_cap).any():  # running out of time may pay better
        return None
    within_cap = score(world, following(world.legal, best.actions, 0.0))
    return within_cap if math.isclose(within_cap, at_start(world, best.worth.values), rel_tol=PRECISION) else None
