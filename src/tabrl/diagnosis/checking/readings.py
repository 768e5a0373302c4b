"""The ways, right and wrong, in which a rule that looks one step ahead may form its target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from tabrl.diagnosis.checking.arrays import smoothed, spread
from tabrl.diagnosis.checking.fitting import CLEAR, likeliest
from tabrl.diagnosis.checking.lessons import Lessons
from tabrl.diagnosis.checking.record import UNKNOWN, Array

type Chosen = Array | slice
ALL = slice(None)


@dataclass(frozen=True)
class View:
    """What some updates could see of the state that they look ahead to."""

    lessons: Lessons
    chosen: Chosen
    own: bool
    halfway: bool = False  # as between the two statements of an update

    @cached_property
    def rows(self) -> Array:
        lessons, run = self.lessons, self.lessons.run
        rows = lessons.rows(self.own)[self.chosen]
        if self.halfway:
            rows, updates = rows.copy(), lessons.updates[self.chosen]
            same = (self.states == run.cell_state[updates]) & ~np.isnan(run.updates["halfway"][updates])
            rows[same, run.cell_action[updates[same]]] = run.updates["halfway"][updates[same]]
        return rows

    @property
    def others_rows(self) -> Array:
        """In the other half of a double table."""
        return self.lessons.rows(self.own, other_side=True)[self.chosen]

    @property
    def states(self) -> Array:
        return self.lessons.states(self.own)[self.chosen]

    def best_of(self, allowed: Array) -> Array:
        best = np.where(allowed, self.rows, -np.inf).max(axis=1)
        return np.where(allowed.any(axis=1) | (self.states == UNKNOWN), best, np.nan_to_num(self.lessons.run.default))


type Futures = Callable[[View], Array]  # a column for each value that the rule allows, the likeliest first


@dataclass(frozen=True)
class Reading:
    """A rule that looks one step ahead."""

    rule: str
    lessons: Lessons
    read: Futures
    mistake: str | None = None

    def futures(self, chosen: Chosen = ALL) -> Array:
        own = self.mistake == "wrong-next-state"
        split = not np.isnan(self.lessons.run.updates["halfway"][:100]).all()
        return np.hstack([self.read(View(self.lessons, chosen, own, halfway)) for halfway in {False, split}])

    def corrected(self) -> Reading:
        if self.mistake in (None, "wrong-next-state"):
            return replace(self, mistake=None)
        return Reading(self.rule, self.lessons, {"q-learning": _best, "sarsa": _taken, "double-q": _crossed}[self.rule])

    def simple(self, rewards: Array) -> Array:
        """The updates whose target is surely r + γ f."""
        return self.lessons.changes.inner & ~self.lessons.run.ends[self.lessons.steps]

    def simple_futures(self, rewards: Array, chosen: Array) -> Array:
        return self.futures(chosen)

    def targets(self, rewards: Array, gamma: float) -> Array:
        return rewards[self.lessons.steps, None] + gamma * self.futures()


def one_step_readings(lessons: Lessons) -> Iterator[Reading]:
    rules: list[tuple[str, Futures]] = [("double-q", _crossed)]
    if not lessons.sides.any():
        rules = [("q-learning", _best), ("sarsa", _taken)]
        rules += [("q-learning", _best_legal(mask)) for mask in range(3)]
        rules += [("expected-sarsa", _expected(epsilon)) for epsilon in _epsilons(lessons)]
    yield from (Reading(rule, lessons, read) for rule, read in rules)
    yield from (Reading(rule, lessons, read, "wrong-next-state") for rule, read in rules)
    yield Reading(rules[0][0], lessons, _best_index, "argmax-as-value")
    if lessons.sides.any():
        yield Reading("double-q", lessons, partial(_best_index, other_side=True), "argmax-as-value")
    else:
        yield Reading("sarsa", lessons, _any, "sarsa-action-redrawn")


def _best(view: View) -> Array:
    return view.rows.max(axis=1, keepdims=True)


def _best_legal(likeliest_mask: int) -> Futures:
    """Only the program knows which actions are legal: those it ever tries, those it lists, or those tried so far."""

    def read(view: View) -> Array:
        run, states = view.lessons.run, view.states
        so_far = run.history.first_update[0][states] < view.lessons.updates[view.chosen, None]
        masks = [run.history.tried[states], ~np.isnan(run.listed[0][states]), so_far]
        return np.column_stack([*map(view.best_of, [masks.pop(likeliest_mask), *masks]), _best(view)])

    return read


def _taken(view: View) -> Array:
    """After an episode's last step no action is taken, so any may have been drawn."""
    run, steps = view.lessons.run, view.lessons.steps[view.chosen]
    taken = np.take_along_axis(view.rows, np.roll(run.action, -1)[steps, None], axis=1)
    return np.where(run.ends[steps, None], view.rows, taken)


def _any(view: View) -> Array:
    return np.hstack([_best(view), view.rows])


def _best_index(view: View, other_side: bool = False) -> Array:
    """With ties, any of the best. Actions that are not numbered count in the order that the table lists them."""
    actions = view.lessons.run.actions
    indices = np.array([key[0] if isinstance(key[0], int) else number for key, number in actions.items()], float)
    rows = view.others_rows if other_side else view.rows
    tied = np.where(rows == rows.max(axis=1, keepdims=True), indices, np.nan)
    return np.column_stack([np.fmin.reduce(tied, axis=1), tied])


def _crossed(view: View) -> Array:
    judged = view.others_rows
    tied = np.where(view.rows == _best(view), judged, np.nan)
    return np.column_stack([np.take_along_axis(judged, view.rows.argmax(axis=1)[:, None], axis=1), tied])


def _expected(epsilon: Array) -> Futures:
    def read(view: View) -> Array:
        """Exploring may include the best action or leave it out."""
        rows, share = view.rows, epsilon[view.chosen]
        best, mean, count = rows.max(axis=1), rows.mean(axis=1), rows.shape[1]
        return np.column_stack([best + share * scale * (mean - best) for scale in (1, count / max(count - 1, 1))])

    return read


def _epsilons(lessons: Lessons) -> Iterator[Array]:
    """The ε at each update: one that the program names, or else one that the updates imply."""
    run, seen = lessons.run, set()
    for hint in run.hints("epsilon", "threshold"):
        values = hint.at_writes(run.updates["order"][lessons.updates])
        if len(values) and values.min() >= 0 and 0 < values.max() <= 1 and values.sum() not in seen:
            seen.add(values.sum())
            yield values
    yield from (values for values in _implied_epsilons(lessons) if 1e-4 < np.median(values) <= 1)


def _implied_epsilons(lessons: Lessons) -> Iterator[Array]:
    """Over a short stretch, a change is α (r - Q) + α γ max + α γ ε (mean - max), which least squares takes apart."""
    changes, rows = lessons.changes, lessons.rows(own=False)
    best, gap = rows.max(axis=1), lessons.run.steps["reward"][lessons.steps] - changes.old
    lean = rows.mean(axis=1) - best
    chosen = np.flatnonzero(changes.inner & changes.clear & np.isfinite(lean) & (-lean > CLEAR * changes.noise))
    if len(chosen) < 50:
        return
    stretches = chosen[spread(len(chosen) - 8, 100)[:, None] + np.arange(8)]
    terms = np.column_stack([gap, best, lean])[stretches]
    of_gap, of_best, of_lean = (np.linalg.pinv(terms) @ changes.change[stretches, None])[..., 0].T
    yield from (np.full(len(rows), epsilon) for epsilon in likeliest(of_lean / of_best)[-2:-1])
    for alpha, gamma in zip(likeliest(of_gap)[:2], likeliest(of_best / of_gap)[:2], strict=False):
        implied = (((changes.change / alpha - gap) / gamma - best) / lean)[chosen]
        yield smoothed(implied)[np.maximum(np.searchsorted(chosen, np.arange(len(rows)), side="right") - 1, 0)]
