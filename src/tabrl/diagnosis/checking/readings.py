"""The ways, right and wrong, in which a program may form the target of each update."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from tabrl.diagnosis.checking.arrays import smoothed, spread, starts, times_before
from tabrl.diagnosis.checking.fitting import CLEAR, Changes, likeliest
from tabrl.diagnosis.checking.record import UNKNOWN, Array, Hint
from tabrl.diagnosis.checking.run import Run

PRECISION = {"float32": 5e-7, "float16": 2e-3}
DIVERGED = 1e30  # beyond this, arithmetic soon overflows
Chosen = Array | slice
ALL = slice(None)


class Lessons:
    """Updates, each with the step that it learns from."""

    def __init__(self, run: Run, updates: Array, steps: Array, pooled: bool = False) -> None:
        """A pooled update learns at once from all of an episode's visits to its cell."""
        self.pooled = pooled
        usable = np.abs(run.updates["new"][updates]) < DIVERGED
        self.run, self.updates, self.steps = run, updates[usable], steps[usable]
        self.sides = run.updates["side"][self.updates].astype(int)
        self._rows: dict[tuple[bool, bool], Array] = {}

    @cached_property
    def changes(self) -> Changes:
        run, updates = self.run, self.updates
        state, action = run.cell_state[updates], run.cell_action[updates]
        old, new = run.updates["old"][updates], run.updates["new"][updates]
        old = np.where(np.isnan(old), run.default, old)
        cell = state * len(run.actions) + action
        clocks = {"episodes": run.episode[self.steps], "visits": times_before(cell * 2 + self.sides) + 1}
        clocks |= {"steps": np.arange(len(updates)), "visits to the state": times_before(state) + 1}
        if self.pooled:
            order, visits = np.argsort(cell, kind="stable"), np.bincount(run.visit)[run.visit[self.steps]]
            so_far = np.cumsum(visits[order])
            so_far -= np.maximum.accumulate(np.where(starts(cell[order]), so_far - visits[order], 0))
            clocks["visits"] = so_far[np.argsort(order)] / visits
        if self.sides.any():
            clocks["visits to either table"] = times_before(cell) + 1
        precision = PRECISION.get(run.table.dtype, 1e-11)
        grain = precision * 1e-2 * np.abs(run.steps["reward"]).max() + _rounding(new)
        by_episode = run.pairing is not None and run.pairing.by_episode
        return Changes(old, new, ~run.ends[self.steps] | by_episode, clocks, precision, grain)

    def states(self, own: bool) -> Array:
        return self.run.cell_state[self.updates] if own else self.run.next_state[self.steps]  # type: ignore[no-any-return]

    def rows(self, own: bool, other_side: bool = False) -> Array:
        """The next state's row, or the state's own, as each update found it."""
        if (own, other_side) not in self._rows:
            self._rows[own, other_side] = self.run.history.rows(self.sides ^ other_side, self.states(own), self.updates)
        return self._rows[own, other_side]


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
    def states(self) -> Array:
        return self.lessons.states(self.own)[self.chosen]

    def best_of(self, allowed: Array) -> Array:
        best = np.where(allowed, self.rows, -np.inf).max(axis=1)
        return np.where(allowed.any(axis=1) | (self.states == UNKNOWN), best, np.nan_to_num(self.lessons.run.default))  # type: ignore[no-any-return]


Futures = Callable[[View], Array]  # a column for each value that the rule allows, the likeliest first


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

    def simple(self, rewards: Array) -> Array:
        """The updates whose target is surely r + γ f."""
        return self.lessons.changes.inner & ~self.lessons.run.ends[self.lessons.steps]  # type: ignore[no-any-return]

    def simple_futures(self, rewards: Array, chosen: Array) -> Array:
        return self.futures(chosen)

    def targets(self, rewards: Array, gamma: float) -> Array:
        return rewards[self.lessons.steps, None] + gamma * self.futures()


@dataclass(frozen=True)
class Returns:
    """Monte Carlo, which looks ahead to the end of the episode."""

    lessons: Lessons
    mistake: str | None = None
    rule: str = "monte-carlo"

    def simple(self, rewards: Array) -> Array:
        run, steps = self.lessons.run, self.lessons.steps
        paid, last = np.cumsum(rewards != 0), np.flatnonzero(run.last)[run.episode[steps]]
        alone = np.bincount(run.visit)[run.visit[steps]] == 1 if self.lessons.pooled else True
        return alone & (paid[last] == paid[np.minimum(steps + 1, last)])  # type: ignore[no-any-return]

    def simple_futures(self, rewards: Array, chosen: Array) -> Array:
        return np.where(self.lessons.run.last, 0.0, np.roll(rewards, -1))[self.lessons.steps[chosen], None]

    def targets(self, rewards: Array, gamma: float) -> Array:
        run = self.lessons.run
        G = returns(run, rewards, gamma)
        if self.lessons.pooled:
            G = (np.bincount(run.visit, G) / np.bincount(run.visit))[run.visit]
        return G[self.lessons.steps, None]


def returns(run: Run, rewards: Array, gamma: float) -> Array:
    backward = zip(rewards[::-1].tolist(), np.where(run.last, 0.0, gamma)[::-1].tolist(), strict=True)
    return np.array(list(accumulate(backward, lambda G, step: step[0] + step[1] * G, initial=0.0)))[:0:-1]


def readings(run: Run) -> list[Reading | Returns]:
    """Every reading that could suit the run, the right ones first."""
    assert run.pairing is not None
    if not run.pairing.by_episode:
        return list(_one_step(Lessons(run, run.pairing.updates, run.pairing.steps)))
    forward, backward = visits(run, backward=False), visits(run, backward=True)
    if times_before(run.visit[backward.steps]).any():  # only an every-visit method updates a cell twice
        return [Returns(backward), Returns(forward), *_one_step(backward), *_one_step(forward)]
    pooled = Lessons(run, forward.updates, forward.steps, pooled=True)
    return [Returns(forward), Returns(pooled), Returns(backward, "last-visit")]


def visits(run: Run, backward: bool) -> Lessons:
    """Pair a cell's updates after an episode with its visits in that episode, counting from one end."""
    visited = run.stamp(run.episode, run.state, run.action)
    updated = run.stamp(run.episode[run.latest], run.cell_state, run.cell_action)
    order = np.argsort(visited, kind="stable")
    begin, end = np.searchsorted(visited[order], updated), np.searchsorted(visited[order], updated + 1)
    rank = times_before(updated)
    found = np.flatnonzero(rank < end - begin)
    return Lessons(run, found, order[(end - 1 - rank if backward else begin + rank)[found]])


def hinted(hint: Hint, clock: Array, times: Array) -> Array:
    """The value that an expression last had, by each of these times."""
    return hint.values[np.maximum(np.searchsorted(clock, times, side="right") - 1, 0)]


def _one_step(lessons: Lessons) -> Iterator[Reading]:
    rules: list[tuple[str, Futures]] = [("double-q", _crossed)]
    if not lessons.sides.any():
        rules = [("q-learning", _best), ("sarsa", _taken), ("q-learning", _best_legal(0))]
        rules += [("q-learning", _best_legal(1)), ("q-learning", _best_legal(2))]
        rules += [("expected-sarsa", _expected(epsilon)) for epsilon in _epsilons(lessons)]
    yield from (Reading(rule, lessons, read) for rule, read in rules)
    yield from (Reading(rule, lessons, read, "wrong-next-state") for rule, read in rules)
    yield Reading(rules[0][0], lessons, _best_index, "argmax-as-value")
    if not lessons.sides.any():
        yield Reading("sarsa", lessons, _any, "sarsa-action-redrawn")


def _best(view: View) -> Array:
    return view.rows.max(axis=1, keepdims=True)  # type: ignore[no-any-return]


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


def _best_index(view: View) -> Array:
    """With ties, any of the best. Actions that are not numbered count in the order that the table lists them."""
    actions = view.lessons.run.actions
    indices = np.array([key[0] if isinstance(key[0], int) else number for key, number in actions.items()], float)
    tied = np.where(view.rows == _best(view), indices, np.nan)
    return np.column_stack([np.fmin.reduce(tied, axis=1), tied])


def _crossed(view: View) -> Array:
    judged = view.lessons.rows(view.own, other_side=True)[view.chosen]
    tied = np.where(view.rows == _best(view), judged, np.nan)
    return np.column_stack([np.take_along_axis(judged, view.rows.argmax(axis=1)[:, None], axis=1), tied])


def _expected(epsilon: Array) -> Futures:
    def read(view: View) -> Array:
        """Exploring may include the best action or leave it out, and every tied action may be counted as best."""
        rows, share = view.rows, epsilon[view.chosen]
        best, mean, count = rows.max(axis=1), rows.mean(axis=1), rows.shape[1]
        return np.column_stack([best + share * scale * (mean - best) for scale in (1, count / max(count - 1, 1))])

    return read


def _epsilons(lessons: Lessons) -> Iterator[Array]:
    """The ε at each update: one that the program names, or else one that the updates imply."""
    run, seen = lessons.run, set()
    for hint in run.hints("epsilon", "threshold"):
        values = hinted(hint, hint.writes, run.updates["order"][lessons.updates])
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


def _rounding(values: Array) -> float:
    """How far off a value can be, if the program rounds all of them to a few decimal places."""
    some = values[-1000:]
    digits = next((digits for digits in range(9) if np.array_equal(np.round(some, digits), some)), 0)
    return 0.51 * 10.0**-digits if digits >= 3 and len(np.unique(some)) > 50 else 0.0
