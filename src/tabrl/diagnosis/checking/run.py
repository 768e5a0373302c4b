"""One table's training, with its steps and its updates put in the table's own terms."""

from collections import Counter
from functools import cached_property

import numpy as np

from tabrl.diagnosis.checking.arrays import commonest, decides, place_in_stretch, spread, starts, usual
from tabrl.diagnosis.checking.history import History
from tabrl.diagnosis.checking.pairing import SURE, action_last, numbered, pair_up
from tabrl.diagnosis.checking.record import UNKNOWN, Array, Environment, Hint, Key, Place, Record, flat
from tabrl.diagnosis.checking.tables import Candidate

MOST_ACTIONS = 200


class Run:
    """Its states and actions are numbered as `states` and `actions` say.

    For each step: `times` (its place in the record), `episode`, `age` (in that episode), `first`, `last` and, if there
    is a pairing, `state`, `action` and `next_state`.
    For each update: `cell_state`, `cell_action` and `latest` (the last step before it).
    `stuck`: its state never moves on. `early`: it moves on before the update.
    `spelled`: the table's keys are the observations themselves.
    """

    def __init__(self, record: Record, table: Candidate) -> None:
        self.record, self.table, self.updates = record, table, table.updates
        self.times = np.flatnonzero(np.isin(record.steps["episode"], table.episodes))
        self.steps = record.steps.take(self.times)
        self.latest = np.searchsorted(self.times, self.updates["step"])
        self.first = starts(self.steps["episode"])
        self.last = np.r_[self.first[1:], True]
        self.episode = np.cumsum(self.first) - 1
        self.age = place_in_stretch(self.episode)

        distinct, key_of = np.unique(self.updates["key"], return_inverse=True)
        keys = [record.keys[key][table.skipped :] for key in distinct]
        self.pairing = pair_up(record, self.steps, keys, key_of, self.latest)
        self.layout = self.pairing.layout if self.pairing else action_last
        states, actions, self.states, self.actions = numbered(self.layout, keys)
        self.cell_state, self.cell_action = states[key_of], actions[key_of]
        self.stuck = len(keys[0]) > 1 and self._is_stuck()
        self.early = self.spelled = False
        if len(self.actions) > MOST_ACTIONS or not (self.stuck or len(self.states) > 1):
            self.pairing = None
        if self.pairing:
            self._name_steps(self.pairing.updates, self.pairing.steps)

    @property
    def name(self) -> str:
        return " and ".join(sorted(set(self.table.names)))

    @property
    def n_episodes(self) -> int:
        return len(self.table.episodes)

    @cached_property
    def place(self) -> Place:
        return self.record.places[int(commonest(self.updates["place"]))]

    @cached_property
    def environment(self) -> Environment:
        known = self.record.environments
        return known[max(episode for episode in known if episode <= self.table.episodes[0])]

    @cached_property
    def terminated(self) -> Array:
        return self.steps["terminated"] & ~self.maybe_timed_out  # type: ignore[no-any-return]

    @cached_property
    def truncated(self) -> Array:
        """By the environment's time limit, or by the program's own."""
        unflagged = self.last & ~self.steps["terminated"] & ~self.steps["truncated"] & (self.steps["flags"] > 0)
        by_program = unflagged & (self.age == self.age.max())
        # A program may also end episodes for reasons of its own, such as a fall. One of those is always the longest.
        by_program &= by_program.sum() >= 3 or np.array_equal(by_program[:-1], unflagged[:-1])
        return (self.steps["truncated"] | by_program) & ~self.steps["terminated"]  # type: ignore[no-any-return]

    @cached_property
    def maybe_timed_out(self) -> Array:
        """A single `done` flag on the longest episodes may stand for a time limit."""
        longest = (self.age == self.age.max()) & (self.age > 0)
        return self.steps["terminated"] & (self.steps["flags"] == 1) & longest  # type: ignore[no-any-return]

    @cached_property
    def ends(self) -> Array:
        return self.last | self.steps["terminated"] | self.steps["truncated"]  # type: ignore[no-any-return]

    @cached_property
    def default(self) -> float:
        """What the program takes a cell to be worth before it is written; NaN if cells start unequal."""
        _, firsts = np.unique(self.updates["key"], return_index=True)
        olds = self.updates["old"][firsts]
        if not np.isnan(olds).all():
            value = commonest(olds[~np.isnan(olds)])
            return value if np.mean(np.isnan(olds) | (olds == value)) > 0.5 else np.nan
        given = Counter(hint.values[0] for hint in self.hints("default"))
        return float(given.most_common(1)[0][0]) if given else 0.0

    @cached_property
    def listed(self) -> Array:
        """(sides, states, actions): the values in the finished table, with NaN for the cells that it lacks."""
        cells = [
            (side, *self.layout(key), value)
            for side, values in enumerate(self.table.values)
            for key, value in values.items()
        ]
        for _, state, action, _ in cells:
            if state in self.states:
                self.actions.setdefault(action, len(self.actions))
        listed = np.full((len(self.table.values), len(self.states), len(self.actions)), np.nan)
        for side, state, action, value in cells:
            if state in self.states:
                listed[side, self.states[state], self.actions[action]] = value
        return listed

    @cached_property
    def history(self) -> History:
        initial = np.where(np.isnan(self.listed), self.default, self.listed)
        cells = self.updates["side"].astype(int), self.cell_state, self.cell_action
        initial[cells] = self.default
        return History(initial, cells, self.updates["old"], self.table.stored(self.updates["new"]))

    @cached_property
    def final_rows(self) -> Array:
        return self.history.acted_on(np.arange(self.history.shape[1]), len(self.updates))

    @cached_property
    def masks_actions(self) -> bool:
        """Whether some busy state has an action that looks best, and yet was never taken."""
        tried, rows = self.history.tried, self.final_rows
        moments = np.unique(self.latest * len(rows) + self.cell_state) % len(rows)
        busy = np.bincount(moments, minlength=len(rows)) > 10 * rows.shape[1]
        return bool((busy & (rows.max(axis=1) > np.where(tried, rows, -np.inf).max(axis=1))).any())

    @cached_property
    def visit(self) -> Array:
        """A number that steps share if they take the same action in the same state and episode."""
        return np.unique(self.stamp(self.episode, self.state, self.action), return_inverse=True)[1]

    def stamp(self, episode: Array, state: Array, action: Array) -> Array:
        """The three as one number."""
        return (episode * (len(self.states) + 1) + state + 1) * (len(self.actions) + 1) + action + 1  # type: ignore[no-any-return]

    def hints(self, *kinds: str) -> list[Hint]:
        return [hint for hint in self.record.hints if hint.kind in kinds and hint.steps[0] <= self.times[-1] + 1]

    def describe(self, step: int) -> str:
        row, things = self.steps[step], self.record.things
        before, action, after = (_brief(things[row[name]]) for name in ("before", "action", "after"))
        start = "" if row["before"] == UNKNOWN else f"state {before}, "
        ending = ", terminated" if self.terminated[step] else ", truncated" if self.truncated[step] else ""
        when = f"Episode {self.episode[step] + 1}, step {self.age[step] + 1}"
        return f"{when}: {start}action {action} → reward {row['reward']:g}, next state {after}{ending}."

    def key_of(self, thing: int) -> Key:
        return flat(self.record.things[thing])

    def _is_stuck(self) -> bool:
        """Whether each episode's updates all go to one row, however far the agent has moved."""
        steps, episode = self.steps, self.episode[self.latest]
        opening = steps["before"][self.first]
        moved = ~self.last & (steps["after"] != opening[self.episode])
        travelled = np.bincount(self.episode[moved], minlength=self.n_episodes) > 1
        varied = np.bincount(episode[starts(self.cell_state) & ~starts(episode)], minlength=self.n_episodes) > 0
        if moved.sum() < 10 or varied.any() or not travelled.any() or len(self.actions) > len(set(steps["action"])):
            return False
        covered = np.isin(np.flatnonzero(~self.last), self.latest).mean()
        if 0.05 < covered < 0.8:  # a part of some larger table
            return False
        if covered <= 0.05 and 0 < decides(opening[episode], self.cell_state) < 0.9:  # it learns only as episodes end
            return False
        row_of_start = self.states.get(self.key_of(opening[episode[0]]), UNKNOWN)
        return row_of_start == self.cell_state[0] or (all(self.states) and bool(self.pairing or self.table.likely))

    def _name_steps(self, updates: Array, taken: Array) -> None:
        """Give each step its state, action and next state, as the table knows them."""
        steps, size = self.steps, len(self.record.things)
        rows, seen = self.cell_state[updates], steps.take(taken)
        self.action = usual(seen["action"], self.cell_action[updates], size)[steps["action"]]
        self.early = not self.stuck and decides(seen["after"], rows) == 1 and decides(seen["before"], rows) < 0.9
        shown = seen["after" if self.early else "before"]
        trusted = np.flatnonzero((self.first[taken] | (not self.stuck)) & (shown != UNKNOWN))
        shown, shown_rows = shown[trusted], rows[trusted]
        alike = [self.states.get(self.key_of(shown[i])) == shown_rows[i] for i in spread(len(shown), 300)]
        self.spelled = sum(alike) > SURE * len(alike)
        row_of = usual(shown, shown_rows, size)
        if self.spelled:
            for thing in np.unique(np.r_[shown, steps["after"]]):
                row_of[thing] = self.states.setdefault(self.key_of(thing), len(self.states))
        elif decides(shown, shown_rows) < SURE:
            row_of[:] = UNKNOWN
        self.state = row_of[steps["before"]]
        self.state[taken] = rows
        self.next_state = row_of[steps["after"]]
        if not (self.stuck or self.early or self.spelled):
            following = np.where(self.last, UNKNOWN, np.roll(self.state, -1))
            self.next_state = np.where(following == UNKNOWN, self.next_state, following)


def _brief(thing: object) -> str:
    if isinstance(thing, tuple):
        return f"({', '.join(map(_brief, thing[:8]))}{', ...' if len(thing) > 8 else ''})"
    return f"{thing:.3g}" if isinstance(thing, float) else repr(thing)[:40]
