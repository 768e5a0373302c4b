"""A reading with its α and γ, and the updates that it does and does not account for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tabrl.diagnosis.checking.fitting import CLEAR, Changes, Fit
from tabrl.diagnosis.checking.lessons import Lessons
from tabrl.diagnosis.checking.readings import Reading
from tabrl.diagnosis.checking.record import Array
from tabrl.diagnosis.checking.returns import Returns

CONVINCING = 0.97  # the share of changes that must be explained
FEWEST_CHANGES = 8


@dataclass(frozen=True)
class Explanation:
    reading: Reading | Returns
    fit: Fit
    rewards: Array  # for each step, the reward that the updates use
    named_rewards: bool = True  # the program has a name for them, so they are no accident of its formula

    @property
    def lessons(self) -> Lessons:
        return self.reading.lessons

    @property
    def changes(self) -> Changes:
        return self.lessons.changes

    @property
    def looks_one_step(self) -> bool:
        return isinstance(self.reading, Reading)

    @cached_property
    def targets(self) -> Array:
        return self.reading.targets(self.rewards, self.fit.gamma)

    @cached_property
    def bare_rewards(self) -> Array:
        return self.rewards[self.lessons.steps]

    @cached_property
    def alphas(self) -> tuple[Array, Array]:
        return self.fit.step_sizes(self.changes, self.targets[:, 0])

    @cached_property
    def alpha(self) -> Array:
        return (self.alphas[0] + self.alphas[1]) / 2  # type: ignore[no-any-return]

    @cached_property
    def written_targets(self) -> Array:
        """What each update really moved toward."""
        return self.changes.change / self.alpha + self.changes.old * self.fit.subtracts  # type: ignore[no-any-return]

    @cached_property
    def with_future(self) -> Array:
        """The updates that moved toward r + γ f."""
        return self.fit.matches(self.changes, self.targets, self.alphas)

    @cached_property
    def without_future(self) -> Array:
        """Those that moved toward r alone."""
        return self.fit.matches(self.changes, self.bare_rewards[:, None], self.alphas)

    @cached_property
    def checkable(self) -> Array:
        """A return that was cut short may be completed in many ways, and a row that is not known cannot be read."""
        run, steps = self.lessons.run, self.lessons.steps
        if self.looks_one_step:
            return ~np.isnan(self.targets).all(axis=1) | self.matched
        cut = ~run.terminated[run.last][run.episode[steps]]
        at_the_cut = self.matched[cut & run.last[steps]]
        return ~cut | self.matched | (at_the_cut.sum() > at_the_cut.size / 2)  # type: ignore[no-any-return]

    @cached_property
    def matched(self) -> Array:
        """At the end of an episode either target counts here. The detectors say whether it was the right one."""
        if not self.looks_one_step:
            return self.with_future
        run, steps = self.lessons.run, self.lessons.steps
        set_outright = run.steps["terminated"][steps] & (self.changes.new == self.bare_rewards)
        return self.with_future | (run.ends[steps] & self.without_future) | set_outright  # type: ignore[no-any-return]

    @cached_property
    def unexplained(self) -> Array:
        return np.flatnonzero(self.checkable & ~self.matched)

    @cached_property
    def convincing(self) -> bool:
        """Whether enough updates fit, in ways that no other rule would, to name this one."""
        changes = self.changes
        if not (self.looks_one_step or self.fit.subtracts) and np.isclose(self.alpha, 1).mean() > 0.5:
            return False  # a total of returns, kept in order to average them
        telling = changes.inner & self.checkable & (changes.clear | ~self.matched)
        ahead = changes.clear & (np.abs(self.targets[:, 0] - self.bare_rewards) > CLEAR * changes.noise)
        if telling.sum() >= FEWEST_CHANGES and (self.fit.gamma == 0 or (telling & ahead).sum() >= 3):
            shown = self.reading.mistake != "sarsa-action-redrawn" or len(lesser_draws(self)) >= 3
            return bool(shown and self.matched[telling].mean() >= CONVINCING)
        # Where rewards are rare, this mistake stops nearly every change. The changes that fail to come show it.
        reading, (gamma, _, alpha, subtracts) = self.reading, self.fit
        round_numbers = alpha is not None and subtracts and (round(alpha, 2), round(gamma, 2)) == (alpha, gamma)
        if reading.mistake != "wrong-next-state" or not round_numbers or len(self.unexplained):
            return False
        refuted = len(self.corrected.unexplained) >= 2
        return bool(refuted and (ahead & self.with_future).any())

    @cached_property
    def corrected(self) -> Explanation:
        """With the targets that the rule should have."""
        return replace(self, reading=self.reading.corrected()) if self.reading.mistake else self

    @cached_property
    def as_the_rule_says(self) -> Array:
        """The updates that the rule, free of every mistake, would have made."""
        run, steps, fit = self.lessons.run, self.lessons.steps, self.fit._replace(subtracts=True)
        targets = self.corrected.targets
        if self.looks_one_step:
            bare = self.bare_rewards[:, None]
            targets = np.where(
                run.terminated[steps, None] | np.isnan(targets).all(axis=1, keepdims=True), bare, targets
            )
        right = fit.matches(self.changes, targets, self.alphas)
        either_will_do = (run.ends & ~run.terminated & ~run.truncated)[steps] & self.looks_one_step
        return right | (self.matched & (either_will_do | ~self.with_future & ~self.without_future))

    def expected(self, lesson: int, target: float) -> float:
        """The value that the textbook's update would write."""
        old = self.changes.old[lesson]
        return float(old + self.alpha[lesson] * (target - old))


def lesser_draws(explanation: Explanation) -> Array:
    """Updates whose target holds neither the next action's value nor that of the best action, however restricted."""
    lessons, run = explanation.lessons, explanation.lessons.run
    rows = lessons.rows(own=False)
    taken = np.take_along_axis(rows, np.roll(run.action, -1)[lessons.steps, None], axis=1)
    best_tried = np.where(run.history.tried[lessons.states(own=False)], rows, -np.inf).max(axis=1)
    innocent = explanation.bare_rewards[:, None] + explanation.fit.gamma * taken
    lesser = explanation.written_targets < explanation.bare_rewards + explanation.fit.gamma * best_tried
    as_best = (explanation.bare_rewards + explanation.fit.gamma * best_tried)[:, None]
    excused = explanation.fit.matches(lessons.changes, np.hstack([innocent, as_best]), explanation.alphas)
    return np.flatnonzero(lessons.changes.inner & explanation.matched & lesser & ~excused)
