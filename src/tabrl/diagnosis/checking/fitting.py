"""Finding α and γ from the numbers that were written.

Every rule here changes a cell by α (r + γ f - Q), for some future value f. Two updates with the same α give γ
exactly, γ then gives each update's α, and only the right f leaves nothing over.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tabrl.diagnosis.checking.arrays import smoothed
from tabrl.diagnosis.checking.record import Array

CONSTANT, AVERAGE = "constant", "1/n"
CLEAR = 100  # a change tells something if it is this many times what rounding could do


@dataclass(frozen=True)
class Changes:
    """Updates, as numbers."""

    old: Array
    new: Array
    inner: Array  # not at the end of an episode, where programs rightly differ
    clocks: dict[str, Array]  # what α might fall with
    precision: float  # relative
    grain: float  # absolute

    def __getitem__(self, chosen: Array) -> Changes:
        clocks = {name: clock[chosen] for name, clock in self.clocks.items()}
        return replace(self, old=self.old[chosen], new=self.new[chosen], inner=self.inner[chosen], clocks=clocks)

    @property
    def change(self) -> Array:
        return self.new - self.old

    @property
    def noise(self) -> Array:
        return self.precision * (np.abs(self.old) + np.abs(self.new)) + self.grain  # type: ignore[no-any-return]

    @property
    def clear(self) -> Array:
        return np.abs(self.change) > CLEAR * self.noise


class Fit(NamedTuple):
    """An α and a γ."""

    gamma: float
    pace: str  # CONSTANT, AVERAGE, or the clock that α falls with
    alpha: float | None  # if constant
    subtracts: bool  # the old value, as it should

    @property
    def sensible(self) -> bool:
        return 0 <= self.gamma <= 1 and (self.alpha is None or 0 < self.alpha <= 1)

    def errors(self, changes: Changes, targets: Array) -> Array:
        return targets - changes.old if self.subtracts else targets

    def step_sizes(self, changes: Changes, targets: Array) -> tuple[Array, Array]:
        """The least and the most that α can be, at each update."""
        if self.pace in (CONSTANT, AVERAGE):
            alpha = 1 / changes.clocks["visits"] if self.alpha is None else np.full(len(targets), self.alpha)
            return alpha, alpha
        return _between_neighbours(changes, changes.change / self.errors(changes, targets), changes.clocks[self.pace])

    def matches(self, changes: Changes, targets: Array, alphas: tuple[Array, Array]) -> Array:
        """Whether each update moved toward any of its targets, which are the columns."""
        matched, change, noise = np.zeros(len(targets), bool), changes.change, changes.noise
        for target in targets.T:
            error = self.errors(changes, target)
            one, other = alphas[0] * error, alphas[1] * error
            slack = noise + changes.precision * np.abs(target)
            if self.pace not in (CONSTANT, AVERAGE):
                slack = slack + np.abs(change) * min(1 / CLEAR, 1e4 * changes.precision)
            matched |= (change >= np.minimum(one, other) - slack) & (change <= np.maximum(one, other) + slack)
        return matched


def best_fit(changes: Changes, reward: Array, futures: Array, subtracts: bool, falling: bool) -> tuple[Fit, float]:
    """The fit that explains the largest share of some clear changes, and that share. Round numbers win ties."""
    best = Fit(0.0, CONSTANT, 0.0, subtracts), 0.0
    for fit in _guesses(changes, reward, futures[:, 0], subtracts, falling):
        targets = reward[:, None] + fit.gamma * futures
        share = float(fit.matches(changes, targets, fit.step_sizes(changes, targets[:, 0])).mean())
        if share > best[1] + 0.002:
            best = fit, share
        if share == 1:
            break
    return best


def likeliest(estimates: Array) -> list[float]:
    """The value that estimates crowd around, in ever less round forms."""
    estimates = np.sort(estimates[np.isfinite(estimates)])
    if len(estimates) == 0:
        return []
    width = len(estimates) // 5
    start = int(np.argmin(estimates[width:] - estimates[: len(estimates) - width]))
    value = float(estimates[start + width // 2])
    return list(dict.fromkeys([*(round(value, digits) + 0.0 for digits in (2, 3, 4, 6)), value]))


def _guesses(changes: Changes, reward: Array, future: Array, subtracts: bool, falling: bool) -> Iterator[Fit]:
    gap, change = reward - changes.old * subtracts, changes.change
    if falling:
        for pace, clock in changes.clocks.items():
            yield from (Fit(gamma, pace, None, subtracts) for gamma in _gammas(change, gap, future, clock))
        return
    for gamma in _gammas(change, gap, future, None):
        yield from (Fit(gamma, CONSTANT, alpha, subtracts) for alpha in likeliest(change / (gap + gamma * future)))
    for gamma in likeliest((change * changes.clocks["visits"] - gap) / future):
        yield Fit(gamma, AVERAGE, None, subtracts)


def _gammas(change: Array, gap: Array, future: Array, clock: Array | None) -> list[float]:
    """From pairs of updates that are as near in α as any: change / (gap + γ future) is the same for both."""
    if clock is None:
        one = np.tile(np.arange(len(change)), 2)
        other = np.r_[np.roll(one[: len(change)], 1), np.roll(one[: len(change)], len(change) // 2)]
    else:
        order = np.argsort(clock, kind="stable")
        apart = np.diff(clock[order])
        near = apart == 0 if (apart == 0).sum() > 20 else apart <= 3
        one, other = order[:-1][near], order[1:][near]
    left, right = change[one] * future[other], change[other] * future[one]
    telling = np.abs(left - right) > 1e-3 * (np.abs(left) + np.abs(right))
    return likeliest(((change[other] * gap[one] - change[one] * gap[other]) / (left - right))[telling])


def _between_neighbours(changes: Changes, implied: Array, clock: Array) -> tuple[Array, Array]:
    """A falling α lies between those of the updates on either side, once the odd stray is smoothed away."""
    known = np.flatnonzero(changes.inner & changes.clear & np.isfinite(implied))
    if len(known) < 10:
        return np.full(len(clock), np.nan), np.full(len(clock), np.nan)
    known = known[np.argsort(clock[known], kind="stable")]
    padded = np.r_[1.0, smoothed(implied[known]).clip(0, 1), 0.0]
    left, right = np.searchsorted(clock[known], clock), np.searchsorted(clock[known], clock, side="right")
    shared = right - left >= 3
    middle = padded[(left + right) // 2 + 1 - (left == right)]
    most, least = np.where(shared, middle, padded[left]), np.where(shared, middle, padded[right + 1])
    return np.where(least <= most * (1 + 1 / CLEAR), least, np.nan), most
