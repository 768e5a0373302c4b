"""The ways, right and wrong, in which a program may form the target of each update."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from tabrl.diagnosis.checking.arrays import starts, times_before
from tabrl.diagnosis.checking.fitting import Changes, likeliest
from tabrl.diagnosis.checking.record import UNKNOWN, Array, Hint
from tabrl.diagnosis.checking.run import Run

PRECISION = {"float32": 5e-7, "float16": 2e-3}
Chosen = Array | slice
ALL = slice(None)


class Lessons:
    """Updates, each with the step that it learns from."""

    def __init__(self, run: Run, updates: Array, steps: Array) -> None:
        usable = np.isfinite(run.updates["new"][updates]) & (np.abs(run.updates["new"][updates]) < 1e30)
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
        return paid[last] == paid[np.minimum(steps + 1, last)]  # type: ignore[no-any-return]

    def simple_futures(self, rewards: Array, chosen: Array) -> Array:
        return np.where(self.lessons.run.last, 0.0, np.roll(rewards, -1))[self.lessons.steps[chosen], None]

    def targets(self, rewards: Array, gamma: float) -> Array:
        return returns(self.lessons.run, rewards, gamma)[self.lessons.steps, None]


def returns(run: Run, rewards: Array, gamma: float) -> Array:
    backward = zip(rewards[::-1].tolist(), np.where(run.last, 0.0, gamma)[::-1].tolist(), strict=True)
    return np.array(list(accumulate(backward, lambda G, step: step[0] + step[1] * G, initial=0.0)))[:0:-1]


def readings(run: Run) -> list[Reading | Returns]:
    """Every reading that could suit the run, the right ones first."""
    assert run.pairing is not None
    if not run.pairing.by_episode:
        return list(_one_step(Lessons(run, run.pairing.updates, run.pairing.steps)))
    forward, backward = visits(run, backward=False), visits(run, backward=True)
    if len(backward.updates) > 0.9 * len(run.steps) and not starts(run.cell_state).all() and _repeats(backward):
        return [Returns(backward), Returns(forward), *_one_step(backward), *_one_step(forward)]
    return [Returns(forward), Returns(backward, "last-visit")]


def visits(run: Run, backward: bool) -> Lessons:
    """Pair a cell's updates after an episode with its visits in that episode, counting from one end."""
    width = (len(run.states) + 1) * (len(run.actions) + 1)
    visited = run.episode * width + (run.state + 1) * (len(run.actions) + 1) + run.action + 1
    updated = run.episode[run.latest] * width + (run.cell_state + 1) * (len(run.actions) + 1) + run.cell_action + 1
    order = np.argsort(visited, kind="stable")
    begin, end = (np.searchsorted(visited[order], updated, side=side) for side in ("left", "right"))
    rank = times_before(updated)
    found = np.flatnonzero(rank < end - begin)
    return Lessons(run, found, order[(end - 1 - rank if backward else begin + rank)[found]])


def hinted(hint: Hint, clock: Array, times: Array) -> Array:
    """The value that an expression last had, by each of these times."""
    return hint.values[np.maximum(np.searchsorted(clock, times, side="right") - 1, 0)]


def _repeats(lessons: Lessons) -> bool:
    """Whether some cell is updated twice after one episode, as only every-visit methods do."""
    run = lessons.run
    return bool(times_before(run.latest * (int(run.updates["key"].max()) + 1) + run.updates["key"]).any())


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
    """The ε at each update: one that the program names, or else the constant that least squares gives."""
    run, seen = lessons.run, set()
    for hint in run.hints("epsilon", "threshold"):
        values = hinted(hint, hint.writes, run.updates["order"][lessons.updates])
        if len(values) and values.min() >= 0 and 0 < values.max() <= 1 and values.sum() not in seen:
            seen.add(values.sum())
            yield values
    changes, rows = lessons.changes, lessons.rows(own=False)
    chosen = np.flatnonzero(changes.inner & changes.clear & np.isfinite(rows).all(axis=1))[:2000]
    best, gap = rows[chosen].max(axis=1), run.steps["reward"][lessons.steps[chosen]] - changes.old[chosen]
    terms = np.column_stack([gap, best, rows[chosen].mean(axis=1) - best, changes.change[chosen]])
    if len(chosen) > 20 and np.isfinite(terms).all():
        _, of_best, of_rest = np.linalg.lstsq(terms[:, :3], terms[:, 3])[0]
        for value in likeliest(np.array([of_rest / of_best]))[-2:-1] or [of_rest / of_best]:
            if 1e-4 < value <= 1:
                yield np.full(len(rows), value)


def _rounding(values: Array) -> float:
    """How far off a value can be, if the program rounds all of them to a few decimal places."""
    some = values[-1000:]
    digits = next((digits for digits in range(9) if np.array_equal(np.round(some, digits), some)), 0)
    return 0.51 * 10.0**-digits if digits >= 3 and len(np.unique(some)) > 50 else 0.0
