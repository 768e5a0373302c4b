"""Value iteration and modified policy iteration. Each yields estimates, which carry true error bounds if γ < 1."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from tabrl.model.arrays import Floats, Ints
from tabrl.planning.dynamics import ROUNDING, Dynamics, by_state, sample_of
from tabrl.planning.sweeps import Sweeper, Threshold

FIRST_EVALUATIONS, MOST_EVALUATIONS = 6, 16  # sweeps between two improvements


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
    sweeper, carried = Sweeper(dynamics, epsilon, np.zeros(dynamics.n_states)), _carried(dynamics)
    while True:
        yield _improved_with_bounds(sweeper, *carried)
        if np.array_equal(sweeper.values, sweeper.previous):
            return


def modified_policy_iteration(
    dynamics: Dynamics, epsilon: float, threshold: Threshold, values: Floats | None = None
) -> Iterator[Estimate]:
    """Improve, then evaluate for a few sweeps. Once settled, it tries a few finer thresholds, and ends."""
    values, sweeps = np.full(dynamics.n_states, _pessimistic_value(dynamics)) if values is None else values, 0.0
    if ends_evenly(dynamics):
        for estimate in _while_mixing_helps(dynamics, epsilon, values, threshold):
            yield estimate
        values, sweeps = estimate.values + estimate.below, estimate.sweeps
    sweeper = Sweeper(dynamics, epsilon, values, in_place=True)
    sweeper.sweeps = sweeps
    for tightening in (1, 4, 16, 256, 65536):  # changes that are each too small to count can add up
        yield from _in_place(sweeper, dynamics, epsilon, threshold._replace(absolute=threshold.absolute / tightening))
        yield _improved_with_bounds(sweeper, 0.0, dynamics.gamma)._replace(settled=True)
        sweeper.revisit_all()


def ends_evenly(dynamics: Dynamics) -> bool:
    """Whether every action has one chance of ending the episode, as in a world without end."""
    ending = dynamics.ending[:64][np.isfinite(dynamics.reward[:64])]
    if len(ending) and np.ptp(ending) > 1e-12:
        return False
    least, most = _carried(dynamics)
    return most - least < 1e-12


def _while_mixing_helps(dynamics: Dynamics, epsilon: float, values: Floats, threshold: Threshold) -> Iterator[Estimate]:
    """Where states mix well, synchronous sweeps soon change all values alike, and the rest can be summed."""
    sweeper, carried = Sweeper(dynamics, epsilon, values), _carried(dynamics)
    step = sweeper.improve if epsilon else sweeper.evaluate
    for turn in count():
        estimate = _improved_with_bounds(sweeper, *carried)
        first = spread = np.ptp(sweeper.values - sweeper.previous)
        enough = threshold.absolute + threshold.relative * abs(sweeper.values).max()
        yield estimate._replace(values=estimate.values.copy(), settled=first <= enough)
        for _ in range(10):
            step()
            step()
            spread = np.ptp(sweeper.values - sweeper.previous)
            if spread < max(first * (2 * dynamics.n_actions) ** -(1 + turn / 2), enough / 2):
                break
        if first <= enough or spread >= first * max(dynamics.gamma**120, 0.1):  # sweeps in place would do as well
            return


def _in_place(sweeper: Sweeper, dynamics: Dynamics, epsilon: float, threshold: Threshold) -> Iterator[Estimate]:
    """Gauss-Seidel sweeps in turning directions, which carry news across the whole world at once."""
    evaluations, stride = (0, 1.0) if epsilon else (FIRST_EVALUATIONS, _first_stride(dynamics))
    for turn in count():
        if stride > 1:
            sweeper.previous[:] = sweeper.values
        movements = sweeper.in_place(evaluations, turn % 2 == 0, threshold, stride)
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


def _improved_with_bounds(sweeper: Sweeper, least_carried: float, most_carried: float) -> Estimate:
    """Porteus's bounds: later sweeps repeat this one's changes, shrunk each time by the share that is carried over."""
    sweeper.improve()
    change = sweeper.values - sweeper.previous
    rounding = 4 * ROUNDING * max(sweeper.values.max(), -sweeper.values.min())
    low, high = float(change.min() - rounding), float(change.max() + rounding)
    if most_carried >= 1:
        return Estimate(sweeper.values, sweeper.actions, sweeper.sweeps)
    repeats = [carried / (1 - carried) for carried in (least_carried, most_carried)]
    below, above = min(low * times for times in repeats), max(high * times for times in repeats)
    return Estimate(sweeper.values, sweeper.actions, sweeper.sweeps, below - rounding, above + rounding)


def _carried(dynamics: Dynamics) -> tuple[float, float]:
    """The least and most of a change in all values that reaches an action's value."""
    ending = dynamics.ending if np.isfinite(dynamics.reward.min()) else dynamics.ending[np.isfinite(dynamics.reward)]
    return dynamics.gamma * max(1 - ending.max(), 0), dynamics.gamma * max(1 - ending.min(), 0)


def _pessimistic_value(dynamics: Dynamics) -> float:
    """What a poor state gets by repeating its best action. From below, one sweep can carry good news all the way."""
    states = sample_of(dynamics.n_states)
    reward, ending = by_state(dynamics, dynamics.reward)[states], by_state(dynamics, dynamics.ending)[states]
    best = (reward / (1 - dynamics.gamma * (1 - ending))).max(axis=1)
    return float(best.min(where=best > -np.inf, initial=0.0))
