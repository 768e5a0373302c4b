"""Value iteration and modified policy iteration. Each yields estimates, which carry true error bounds if γ < 1."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from tabrl.model.arrays import Floats, Ints
from tabrl.planning.dynamics import ROUNDING, Dynamics, by_state, carried, ends_evenly, sample_of
from tabrl.planning.in_place import InPlace, Threshold
from tabrl.planning.synchronous import Change, Synchronous

FIRST_EVALUATIONS, MOST_EVALUATIONS = 6, 16  # sweeps between two improvements
MOST_SLOW_TURNS = 30


class Estimate(NamedTuple):
    """The optimal values, and those of `actions`, lie between `values + below` and `values + above`."""

    values: Floats
    actions: Ints
    sweeps: float  # the work so far
    below: float = -np.inf
    above: float = np.inf
    settled: bool = False  # whether no value can move by more than the threshold

    @property
    def shift(self) -> float:
        """What to add to `values`: nothing if they lie within the bounds, so that exact zeros stay zero."""
        return 0.0 if self.below <= 0 <= self.above else (self.below + self.above) / 2

    @property
    def error(self) -> float:
        return max(self.above - self.shift, self.shift - self.below)


def value_iteration(dynamics: Dynamics, epsilon: float) -> Iterator[Estimate]:
    """Sutton & Barto, 4.4, with synchronous sweeps from zero. Ends once a sweep changes nothing."""
    sweeper = Synchronous(dynamics, epsilon, np.zeros(dynamics.n_states))
    while True:
        change = sweeper.improve()
        yield _bounded(sweeper, change, *carried(dynamics))
        if change.low == change.high == 0:
            return


def modified_policy_iteration(
    dynamics: Dynamics, epsilon: float, threshold: Threshold, values: Floats | None = None
) -> Iterator[Estimate]:
    """Improve, then evaluate for a few sweeps. Once settled, it tries a few finer thresholds, and ends."""
    sweeps = 0.0
    if ends_evenly(dynamics):
        values = np.zeros(dynamics.n_states) if values is None else values
        for estimate in _while_mixing_helps(dynamics, epsilon, values, threshold):
            yield estimate
        values, sweeps = estimate.values + estimate.below, estimate.sweeps
    elif values is None:
        values = np.full(dynamics.n_states, _pessimistic_value(dynamics))
    sweeper = InPlace(dynamics, epsilon, values, sweeps)
    for tightening in (1, 4, 16, 256, 65536):  # changes that are each too small to count can add up
        yield from _in_place(sweeper, dynamics, epsilon, threshold._replace(absolute=threshold.absolute / tightening))
        yield _bounded(sweeper, sweeper.improve(), 0.0, dynamics.gamma)._replace(settled=True)


def _while_mixing_helps(dynamics: Dynamics, epsilon: float, values: Floats, threshold: Threshold) -> Iterator[Estimate]:
    """Where states mix well, synchronous sweeps soon change all values alike, and the rest can be summed."""
    # Sweeps in place pass over no action, so the more actions there are, the longer these are worth trying.
    sweeper, patience = (
        Synchronous(dynamics, epsilon, values),
        1 if epsilon else min(dynamics.n_actions, MOST_SLOW_TURNS),
    )
    for turn in count():
        change = sweeper.improve()
        first, enough = change.spread, threshold.absolute + threshold.relative * change.size
        estimate = _bounded(sweeper, change, *carried(dynamics))
        yield estimate._replace(values=estimate.values.copy(), settled=first <= enough)
        aim = max(first * (2 * dynamics.n_actions) ** -(1 + turn / 2), enough / 2)
        spread = sweeper.evaluate(20, aim)
        patience -= spread >= max(aim, first * max(dynamics.gamma**120, 0.1))  # sweeps in place would do as well
        if first <= enough or not patience:
            return


def _in_place(sweeper: InPlace, dynamics: Dynamics, epsilon: float, threshold: Threshold) -> Iterator[Estimate]:
    """Gauss-Seidel sweeps in turning directions, which carry news across the whole world at once."""
    evaluations, stride = (0, 1.0) if epsilon else (FIRST_EVALUATIONS, _first_stride(dynamics))
    for turn in count():
        if stride > 1:
            sweeper.previous[:] = sweeper.values
        movements = sweeper.sweep(evaluations, turn % 2 == 0, threshold, stride)
        if not movements.any():
            return
        if stride > 1 and not movements.max() <= 1000 * movements[0]:  # overshooting got out of hand
            sweeper.values[:], stride = sweeper.previous, 1.0
            sweeper.revisit_all()
        elif evaluations:
            if movements[-1] > movements[1]:
                stride = 1 + (stride - 1) / 2
            evaluations = min(evaluations + turn % 2, int(np.count_nonzero(movements)) + 1, MOST_EVALUATIONS)
        yield Estimate(sweeper.values, sweeper.actions, sweeper.sweeps)


def _first_stride(dynamics: Dynamics) -> float:
    """Over-relaxation: the more an action scatters, the more of a change will echo back, so overshoot to meet it."""
    sample = dynamics.chance[sample_of(len(dynamics.chance))]
    return 1 + 0.45 * (1 - float(sample @ sample / sample.sum())) if len(sample) else 1.0


def _bounded(sweeper: Synchronous | InPlace, change: Change, least_carried: float, most_carried: float) -> Estimate:
    """Porteus's bounds: later sweeps repeat this one's changes, shrunk each time by the share that is carried over."""
    rounding = 4 * ROUNDING * change.size
    low, high = float(change.low - rounding), float(change.high + rounding)
    if most_carried >= 1:
        return Estimate(sweeper.values, sweeper.actions, sweeper.sweeps)
    repeats = [share / (1 - share) for share in (least_carried, most_carried)]
    below, above = min(low * times for times in repeats), max(high * times for times in repeats)
    return Estimate(sweeper.values, sweeper.actions, sweeper.sweeps, below - rounding, above + rounding)


def _pessimistic_value(dynamics: Dynamics) -> float:
    """What a poor state gets by repeating its best action. From below, one sweep can carry good news all the way."""
    states = sample_of(dynamics.n_states)
    reward, ending = by_state(dynamics, dynamics.reward)[states], by_state(dynamics, dynamics.ending)[states]
    best = (reward / (1 - dynamics.gamma * (1 - ending))).max(axis=1)
    return float(best.min(where=best > -np.inf, initial=0.0))
