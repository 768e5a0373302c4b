"""From all the writes to the containers that could be tables of values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tabrl.diagnosis.checking.arrays import in_order, spread, starts
from tabrl.diagnosis.checking.record import WRITE, Array, Key, Record, flat
from tabrl.errors import InputError

# A write, with its place among all writes, the value between its two statements, and its half of a double table.
UPDATE = np.dtype([*WRITE.descr, ("order", "i8"), ("episode", "i4"), ("halfway", "f8"), ("side", "i1")])
MOST_RESTARTS = 200
LIKELY_NAME = re.compile(r"(^|[._])q|val|table", re.I)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One table, or the two sides of a double table."""

    names: tuple[str, ...]
    dtype: str
    values: tuple[dict[Key, float], ...]  # at the end
    updates: Array
    shares_rows: bool = False
    skipped: int = 0  # leading parts of each key that only pick this table out of several

    @cached_property
    def episodes(self) -> Array:
        return np.unique(self.updates["episode"])

    @property
    def likely(self) -> bool:
        return bool(LIKELY_NAME.search(self.names[0]))

    def stored(self, values: Array) -> Array:
        with np.errstate(all="ignore"):
            return values.astype(self.dtype).astype(float)


def find_candidates(record: Record, wanted: str | None) -> list[list[Candidate]]:
    """For each line that updates containers, one candidate for each run. The likeliest lines come first."""
    candidates = [*_between_restarts(part) for whole in _containers(record) for part in _parts(whole, record)]
    if wanted is not None and candidates:
        candidates = _named(candidates, wanted)
    by_line: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in _doubled(sorted(candidates, key=lambda each: each.episodes[0])):
        by_line[candidate.updates["place"].min()].append(candidate)
    return sorted(by_line.values(), key=lambda runs: not runs[0].likely)


def _containers(record: Record) -> Iterator[Candidate]:
    writes = np.zeros(len(record.writes), UPDATE)
    for name in WRITE.names or ():
        writes[name] = record.writes[name]
    writes["order"], writes["halfway"] = np.arange(len(writes)), np.nan
    writes["episode"] = record.steps["episode"][writes["step"]]
    for own in _split(writes, writes["table"]):
        table = record.tables[own["table"][0]]
        updates = _joined(_without_setting_up(own))
        counts = np.isclose(updates["new"] - np.nan_to_num(updates["old"]), 1).mean() > 0.99
        if not counts:
            yield Candidate((table.name,), table.dtype, (table.values,), updates, table.shares_rows)


def _split(rows: Array, labels: Array) -> list[Array]:
    if len(rows) == 0 or (labels == labels[0]).all():
        return [rows] if len(rows) else []
    order = in_order(labels)
    return np.split(rows.take(order), np.flatnonzero(starts(labels[order]))[1:])


def _without_setting_up(writes: Array) -> Array:
    """Drop the lines that give cells their first values."""
    places, counts = np.unique(writes["place"], return_counts=True)
    if len(places) == 1:
        return writes
    learning = []
    for place in places:
        own = writes[writes["place"] == place]
        in_bulk = len(own) >= 2 * starts(own["step"]).sum()
        only_at_first = own["step"][-1] == writes["step"][0]
        if not (np.isnan(own["old"]).all() or (in_bulk and (only_at_first or (own["new"] == own["new"][0]).all()))):
            learning.append(place)
    return writes.compress(np.isin(writes["place"], learning or places[counts.argmax()]))


def _joined(writes: Array) -> Array:
    """An update that is written in two statements becomes one."""
    places = writes["place"]
    again = np.r_[~starts(writes["key"])[1:] & ~starts(writes["step"])[1:] & starts(places)[1:], False]
    first_halves = [place for place in np.unique(places[again]) if again[places == place].mean() > 0.9]
    if not first_halves:
        return writes
    begun = again & np.isin(places, first_halves)
    whole = writes[~begun]
    ends = np.flatnonzero(~begun)
    begins = np.r_[0, ends[:-1] + 1]
    whole["halfway"] = np.where(begins < ends, whole["old"], np.nan)
    whole["old"] = writes["old"][begins]
    return whole  # type: ignore[no-any-return]


def _parts(candidate: Candidate, record: Record) -> Iterator[Candidate]:
    """Split Q[i][s][a] into a table for each i."""
    updates = candidate.updates
    sample = updates[spread(len(updates), 50)]
    states = [flat(record.things[before]) for before in record.steps["before"][sample["step"]]]
    keys = [record.keys[key] for key in sample["key"]]
    if np.mean([key[1:-1] == state for key, state in zip(keys, states, strict=True)]) < 0.9:
        yield candidate
        return
    distinct, which = np.unique(updates["key"], return_inverse=True)
    numbers: dict[Key, int] = {}
    labels = np.array([numbers.setdefault(record.keys[key][:1], len(numbers)) for key in distinct])
    values: dict[Key, dict[Key, float]] = defaultdict(dict)
    for key, value in candidate.values[0].items():
        values[key[:1]][key[1:]] = value
    for first, own in zip(numbers, _split(updates, labels[which]), strict=True):
        yield Candidate((f"{candidate.names[0]}[{first[0]!r}]",), candidate.dtype, (values[first],), own, skipped=1)


def _between_restarts(candidate: Candidate) -> Iterator[Candidate]:
    """A cell that no longer holds what was last written to it shows that the table was cleared for a new run."""
    updates = candidate.updates
    order = in_order(updates["key"])
    earlier, later = order[:-1], order[1:]
    left, found = candidate.stored(updates["new"][earlier]), updates["old"][later]
    jumped = ~starts(updates["key"][order])[1:] & (left != found) & np.isfinite(left)
    earlier, later = earlier[jumped], later[jumped]
    cuts = [0]
    while (fresh := later[earlier >= cuts[-1]]).size and len(cuts) <= MOST_RESTARTS:
        episode_start = int(np.argmax(updates["episode"] == updates["episode"][fresh.min()]))
        if episode_start <= cuts[-1]:
            cuts = [0]  # it changes in ways that were not seen, as traces do
            break
        cuts.append(episode_start)
    if len(cuts) == 1 or len(cuts) > MOST_RESTARTS:
        yield candidate
        return
    *first_runs, last_run = np.split(updates, cuts[1:])
    yield from (replace(candidate, updates=own, values=({},)) for own in first_runs)
    yield replace(candidate, updates=last_run)


def _named(candidates: list[Candidate], wanted: str) -> list[Candidate]:
    """`q` and `agent.q` both name `self.q`. A double table is named as `Q1,Q2`."""

    def short(name: str) -> str:
        return name.strip().partition("[")[0].rpartition(".")[2]

    names = {short(name) for name in wanted.split(",")}
    chosen = [candidate for candidate in candidates if short(candidate.names[0]) in names]
    if not chosen:
        known = ", ".join(sorted({candidate.names[0] for candidate in candidates}))
        raise InputError(f'No table "{wanted}" is updated. Use its name on the line that updates it: {known}.')
    return chosen


def _doubled(candidates: list[Candidate]) -> list[Candidate]:
    """Two tables that share the steps between them are one double table."""
    left, found = list(candidates), []
    while left:
        one = left.pop(0)
        other = next((other for other in left[:10] if _take_turns(one, other)), None)
        if other is not None:
            left.remove(other)
            updates = np.concatenate([one.updates, other.updates])
            updates["side"][len(one.updates) :] = 1
            updates = updates[np.argsort(updates["order"])]
            one = replace(one, names=one.names + other.names, values=one.values + other.values, updates=updates)
        found.append(one)
    return found


def _take_turns(one: Candidate, other: Candidate) -> bool:
    alike = 0.5 < len(one.updates) / len(other.updates) < 2 and one.skipped == other.skipped
    together = alike and np.isin(one.episodes, other.episodes).any()
    return bool(together and np.isin(one.updates["step"], other.updates["step"]).mean() < 0.05)
