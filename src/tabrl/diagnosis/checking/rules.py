"""Searching for what explains a run's updates."""

from collections.abc import Iterator

import numpy as np

from tabrl.diagnosis.checking.arrays import spread
from tabrl.diagnosis.checking.explanation import FEWEST_CHANGES, Explanation
from tabrl.diagnosis.checking.fitting import CONSTANT, Fit, best_fit, likeliest
from tabrl.diagnosis.checking.lessons import Lessons
from tabrl.diagnosis.checking.pairing import Pairing
from tabrl.diagnosis.checking.readings import Reading, one_step_readings
from tabrl.diagnosis.checking.record import Array
from tabrl.diagnosis.checking.returns import Returns, episode_readings
from tabrl.diagnosis.checking.run import Run

PROMISING = 0.8  # the share of a sample that a fit must explain, to be tried on every update
MOST_REWARD_HINTS = 4


def explain(run: Run) -> Explanation | None:
    """The first explanation that leaves nothing over. Failing that, a later one must leave much less."""
    if run.pairing is None:
        return None
    best = None
    for each in _promising(run, run.pairing):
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


def _promising(run: Run, pairing: Pairing) -> Iterator[Explanation]:
    """Innocent explanations come before guilty ones, and simple ones before those with more freedom."""
    updates, steps = pairing.updates, pairing.steps
    readings = episode_readings(run) if pairing.by_episode else one_step_readings(Lessons(run, updates, steps))
    options = [reading for reading in readings if not (reading.mistake and (run.stuck or run.early))]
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
    """Those that explain most of a sample. `falling` allows an α that falls."""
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
        rewards = hint.at_steps(run.times + 1)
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
