"""The ways, right and wrong, in which Monte Carlo may form its target."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from tabrl.diagnosis.checking.arrays import times_before
from tabrl.diagnosis.checking.lessons import Lessons
from tabrl.diagnosis.checking.readings import Reading, one_step_readings
from tabrl.diagnosis.checking.record import Array
from tabrl.diagnosis.checking.run import Run


@dataclass(frozen=True)
class Returns:
    """A rule that learns from whole episodes. It has the methods of a `Reading`."""

    lessons: Lessons
    tails: Array  # for each episode, the value that completes its return if it was cut short
    mistake: str | None = None
    rule: str = "monte-carlo"

    def corrected(self) -> Returns:
        return Returns(visits(self.lessons.run, backward=False), self.tails) if self.mistake else self

    def simple(self, rewards: Array) -> Array:
        """The updates whose return has at most two terms."""
        run, steps = self.lessons.run, self.lessons.steps
        paid, last = np.cumsum(rewards != 0), np.flatnonzero(run.last)[run.episode[steps]]
        alone = np.bincount(run.visit)[run.visit[steps]] == 1 if self.lessons.pooled else True
        short = (paid[last] == paid[np.minimum(steps + 1, last)]) & (self.tails[run.episode[steps]] == 0)
        return alone & (short | run.last[steps])  # type: ignore[no-any-return]

    def simple_futures(self, rewards: Array, chosen: Array) -> Array:
        run = self.lessons.run
        return np.where(run.last, self.tails[run.episode], np.roll(rewards, -1))[self.lessons.steps[chosen], None]

    def targets(self, rewards: Array, gamma: float) -> Array:
        run = self.lessons.run
        paid = rewards + gamma * run.last * self.tails[run.episode]
        backward = zip(paid[::-1].tolist(), np.where(run.last, 0.0, gamma)[::-1].tolist(), strict=True)
        G = np.array(list(accumulate(backward, lambda G, step: step[0] + step[1] * G, initial=0.0)))[:0:-1]
        if self.lessons.pooled:
            G = (np.bincount(run.visit, G) / np.bincount(run.visit))[run.visit]
        return G[self.lessons.steps, None]


def episode_readings(run: Run) -> list[Returns | Reading]:
    forward, backward = visits(run, backward=False), visits(run, backward=True)
    if times_before(run.visit[backward.steps]).any():  # only an every-visit method updates a cell twice
        every = [Returns(lessons, tails) for tails in _tails(run) for lessons in (backward, forward)]
        return [*every, *one_step_readings(backward), *one_step_readings(forward)]
    pooled = Lessons(run, forward.updates, forward.steps, pooled=True)
    ways = [(forward, None), (pooled, None), (backward, "last-visit")]
    return [Returns(lessons, tails, mistake) for tails in _tails(run) for lessons, mistake in ways]


def visits(run: Run, backward: bool) -> Lessons:
    """Pair a cell's updates after an episode with its visits in that episode, counting from one end."""
    visited = run.stamp(run.episode, run.state, run.action)
    updated = run.stamp(run.episode[run.latest], run.cell_state, run.cell_action)
    order = np.argsort(visited, kind="stable")
    begin, end = np.searchsorted(visited[order], updated), np.searchsorted(visited[order], updated + 1)
    rank = times_before(updated)
    found = np.flatnonzero(rank < end - begin)
    return Lessons(run, found, order[(end - 1 - rank if backward else begin + rank)[found]])


def _tails(run: Run) -> list[Array]:
    """Nothing; or the value of the last state, if the agent is greedy there or goes on exploring."""
    last = np.flatnonzero(run.last)
    rows = np.nan_to_num(run.history.acted_on(run.next_state[last], np.searchsorted(run.latest, last)))
    rows[run.terminated[last]] = 0
    if not rows.any():
        return [np.zeros(len(last))]
    best, mean = rows.max(axis=1), rows.mean(axis=1)
    epsilons = [hint.at_steps(run.times[last]) for hint in run.hints("threshold")[:2]]
    return [np.zeros(len(last)), best, *(best + epsilon * (mean - best) for epsilon in epsilons)]
