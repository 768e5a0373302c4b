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
        refuted = len(self.read_as(replace(reading, mistake=None)).unexplained) >= 2
        return bool(refuted and (ahead & self.with_future).any())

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
        if each.convincing and (best is None or _improves(each, best)):
            best = each
            if len(best.unexplained) == 0 and best.fit.gamma:
                break
    return best


def _improves(later: Explanation, best: Explanation) -> bool:
    left = len(later.unexplained)
    innocent = later.fit.subtracts and not later.reading.mistake
    if best.fit.gamma == 0 and later.fit.gamma:
        return left <= len(best.unexplained)
    return 2 * left + 3 <= len(best.unexplained) or (innocent and left == 0 < len(best.unexplained))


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
    options = [reading for reading in readings(run) if not (reading.mistake and (run.stuck or run.early))]
    right = [(reading, True) for reading in options if not reading.mistake]
    wrong = [(reading, True) for reading in options if reading.mistake] + [(reading, False) for reading in options]
    paid = run.steps["reward"]
    for rewards in [paid, *_own_rewards(run)]:
        for group, falling in ((right, False), (wrong, False), (right, True), (wrong, True)):
            for reading, subtracts in group:
                for fit in _fits(reading, rewards, subtracts, falling):
                    # Odd numbers would let a guess of ours explain too much.
                    plain = group is right and rewards is paid and not run.stuck
                    if plain or (fit.sensible and fit.gamma > 0):
                        yield Explanation(reading, fit, rewards)
    for reading in options:
        if isinstance(reading, Reading):
            found = _with_replaced_rewards(reading)
            yield from (each for each in found if each.fit.gamma and (each.fit.sensible or not reading.mistake))


def _sample(reading: Reading | Returns, rewards: Array) -> Array:
    """The first clear changes, and short stretches of the later ones."""
    clear = np.flatnonzero(reading.simple(rewards) & reading.lessons.changes.clear)
    stretches = spread(len(clear), 40)[:, None] + np.arange(10)
    return clear[np.union1d(np.arange(min(300, len(clear))), stretches[stretches < len(clear)])]


def _fits(reading: Reading | Returns, rewards: Array, subtracts: bool, falling: bool) -> Iterator[Fit]:
    chosen, lessons = _sample(reading, rewards), reading.lessons
    futures = reading.simple_futures(rewards, chosen)
    samples = [(chosen, futures)]
    # With few changes, or ones that show only α × γ, it takes the endings too. They may have a future or not.
    if len(chosen) < 2 * FEWEST_CHANGES or not (subtracts or rewards[lessons.steps[chosen]].any()):
        endings = np.flatnonzero(lessons.run.terminated[lessons.steps] & lessons.changes.clear)[: len(chosen) // 6 + 9]
        beyond = reading.simple_futures(rewards, endings)
        samples = [(np.r_[chosen, endings], np.vstack([futures, each])) for each in (np.zeros_like(beyond), beyond)]
    for chosen, futures in samples:
        known = ~np.isnan(futures[:, 0])
        if known.sum() >= 2:
            changes, paid = lessons.changes[chosen[known]], rewards[lessons.steps[chosen[known]]]
            fit, share = best_fit(changes, paid, futures[known], subtracts, falling)
            if share >= PROMISING:
                yield fit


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
    (alpha, pull, constant), _, rank, _ = np.linalg.lstsq(terms, changes.change[chosen])
    if rank < 3 or abs(alpha) < 1e-4 or np.abs(terms @ [alpha, pull, constant] - changes.change[chosen]).max() > 1e-4:
        return
    for digits in (4, 12):
        fit = Fit(round(float(pull / alpha), digits), CONSTANT, round(float(alpha), digits), True)
        ahead = np.where(run.steps["terminated"][lessons.steps], 0.0, fit.gamma * future)
        implied = changes.change / fit.alpha + changes.old - ahead
        stand_ins = [(likeliest(implied[kind_of == each].round(digits)) or [np.nan])[-1] for each in range(len(kinds))]
        yield Explanation(reading, fit, np.array(stand_ins)[kind], named_rewards=False)
