"""Which reading explains a run's updates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tabrl.diagnosis.checking.arrays import spread
from tabrl.diagnosis.checking.fitting import CLEAR, CONSTANT, Changes, Fit, best_fit, likeliest
from tabrl.diagnosis.checking.readings import Lessons, Reading, Returns, hinted, readings
from tabrl.diagnosis.checking.record import Array
from tabrl.diagnosis.checking.run import Run

PROMISING, CONVINCING = 0.8, 0.97  # shares of the changes that are explained
FEWEST_CHANGES = 8
MOST_REWARD_HINTS = 4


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
        return self.rewards[self.lessons.steps]  # type: ignore[no-any-return]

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
        return self.fit.matches(self.changes, self.targets, self.alphas)

    @cached_property
    def without_future(self) -> Array:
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
        changes = self.changes
        telling = changes.inner & self.checkable & (changes.clear | ~self.matched)
        looked_ahead = np.abs(self.targets[:, 0] - self.bare_rewards) > CLEAR * changes.noise
        enough = telling.sum() >= FEWEST_CHANGES and (self.fit.gamma == 0 or (telling & looked_ahead).sum() >= 3)
        return bool(enough and self.matched[telling].mean() >= CONVINCING)

    @property
    def sensible(self) -> bool:
        return 0 <= self.fit.gamma <= 1 and (self.fit.alpha is None or 0 < self.fit.alpha <= 1)

    def expected(self, lesson: int, target: float) -> float:
        """The value that the textbook's update would write."""
        old = self.changes.old[lesson]
        return float(old + self.alpha[lesson] * (target - old))

    def read_as(self, reading: Reading | Returns) -> "Explanation":
        return replace(self, reading=reading)


def explain(run: Run) -> Explanation | None:
    """The first explanation that leaves nothing over. Failing that, a later one must leave much less."""
    if run.pairing is None:
        return None
    best = None
    for each in _promising(run):
        if each.convincing and (best is None or 2 * len(each.unexplained) + 3 <= len(best.unexplained)):
            if each.reading.mistake == "sarsa-action-redrawn" and len(lesser_draws(each)) < 3:
                continue
            best = each
            if len(best.unexplained) < 3:
                break
    return best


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


def _promising(run: Run) -> Iterator[Explanation]:
    """Innocent explanations come before guilty ones, and simple ones before those with more freedom."""
    options = readings(run)
    right = [(reading, True) for reading in options if not reading.mistake]
    wrong = [(reading, True) for reading in options if reading.mistake]
    wrong += [(reading, False) for reading in options]
    paid = run.steps["reward"]
    for rewards in [paid, *_own_rewards(run)]:
        for group, falling in ((right, False), (wrong, False), (right, True), (wrong, True)):
            for reading, subtracts in group:
                fit = _fit(reading, rewards, subtracts, falling)
                if fit and (rewards is paid or fit.gamma > 0) and (subtracts or fit.alpha != 1):
                    yield Explanation(reading, fit, rewards)
    for reading, _ in right:
        if isinstance(reading, Reading):
            yield from _with_replaced_rewards(reading)


def _sample(reading: Reading | Returns, rewards: Array) -> Array:
    """The first clear changes, and short stretches of the later ones."""
    clear = np.flatnonzero(reading.simple(rewards) & reading.lessons.changes.clear)
    stretches = spread(len(clear), 60)[:, None] + np.arange(10)
    return clear[np.union1d(np.arange(min(400, len(clear))), stretches[stretches < len(clear)])]


def _fit(reading: Reading | Returns, rewards: Array, subtracts: bool, falling: bool) -> Fit | None:
    chosen, lessons = _sample(reading, rewards), reading.lessons
    futures = reading.simple_futures(rewards, chosen)
    if not subtracts and not rewards[lessons.steps[chosen]].any():
        # Then those updates show only α × γ, and it takes the rewarded endings to part the two.
        endings = np.flatnonzero(lessons.run.terminated[lessons.steps] & lessons.changes.clear)[: len(chosen) // 6 + 1]
        chosen, futures = np.r_[chosen, endings], np.vstack([futures, np.zeros((len(endings), futures.shape[1]))])
    known = ~np.isnan(futures[:, 0])
    chosen = chosen[known]
    if len(chosen) < 3:
        return None
    fit, share = best_fit(lessons.changes[chosen], rewards[lessons.steps[chosen]], futures[known], subtracts, falling)
    return fit if share >= PROMISING else None


def _own_rewards(run: Run) -> list[Array]:
    """Rewards that the program works out for itself."""
    found = [run.steps["reward"]]
    for hint in run.hints("reward"):
        rewards = hinted(hint, hint.steps, run.times + 1)
        if hint.steps[0] > 0 and not any(np.array_equal(rewards, other) for other in found):
            found.append(rewards)
    return found[1 : 1 + MOST_REWARD_HINTS]


def _with_replaced_rewards(reading: Reading) -> Iterator[Explanation]:
    """Allow any number to stand for each reward, at an episode's end or before it. Differences cancel that number."""
    lessons, run = reading.lessons, reading.lessons.run
    paid, changes = run.steps["reward"], lessons.changes
    kinds, kind = np.unique(np.column_stack([paid, run.steps["terminated"]]) @ [1, 1j], return_inverse=True)
    chosen = _sample(reading, paid)
    if len(kinds) > 20 or len(chosen) < 50:
        return
    future, kind_of = reading.futures()[:, 0], kind[lessons.steps]
    chosen = chosen[(kind_of[chosen] == np.bincount(kind_of[chosen]).argmax()) & np.isfinite(future[chosen])]
    terms = np.column_stack([-changes.old[chosen], future[chosen], np.ones(len(chosen))])
    if not np.isfinite(terms).all():
        return
    (alpha, pull, _), _, rank, _ = np.linalg.lstsq(terms, changes.change[chosen])
    if (
        rank < 3
        or abs(alpha) < 1e-4
        or not np.allclose(
            terms[:, :2] @ [alpha, pull],
            changes.change[chosen] - np.mean(changes.change[chosen] - terms[:, :2] @ [alpha, pull]),
            atol=1e-4,
        )
    ):
        return
    for digits in (4, 12):
        fit = Fit(round(float(pull / alpha), digits), CONSTANT, round(float(alpha), digits), True)
        ahead = np.where(run.steps["terminated"][lessons.steps], 0.0, fit.gamma * future)
        implied = changes.change / fit.alpha + changes.old - ahead
        stand_ins = [(likeliest(implied[kind_of == each].round(digits)) or [np.nan])[-1] for each in range(len(kinds))]
        yield Explanation(reading, fit, np.array(stand_ins)[kind], named_rewards=False)
