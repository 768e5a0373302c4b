"""Which step each update learns from, and which part of a key is the state and which the action.

The program may number, bin or rename states and actions as it likes, so this goes by what varies together.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabrl.diagnosis.checking.arrays import decides, spread, starts
from tabrl.diagnosis.checking.record import Array, Key, Record, flat

type Layout = Callable[[Key], tuple[Key, Key]]
type Pairs = tuple[Array, Array]  # updates, and the step of each

SURE = 0.97
SAMPLE = 4000


@dataclass(frozen=True)
class Pairing:
    layout: Layout
    updates: Array
    steps: Array
    by_episode: bool  # the updates wait for the end of each episode


def pair_up(record: Record, steps: Array, keys: Sequence[Key], key_of: Array, latest: Array) -> Pairing | None:
    """`key_of` and `latest` give each update's place in `keys`, and the last step before it."""
    first = starts(steps["episode"])
    last = np.r_[first[1:], True]
    by_episode = bool(starts(latest[~last[latest]]).sum() < 0.05 * (~last).sum())
    orders = _after_episodes(record, steps, keys, key_of, latest) if by_episode else _as_it_goes(first, last, latest)
    layouts = [(layout, *numbered(layout, keys)[:2]) for layout in _layouts(keys, len(np.unique(steps["action"])))]
    best, best_score = None, (SURE, 0.0)
    for updates, taken in orders:
        some = spread(len(updates), SAMPLE)
        cells, seen = key_of[updates[some]], steps[taken[some]]
        for layout, states, actions in layouts if len(updates) else ():
            same_action = min(decides(seen["action"], actions[cells]), decides(actions[cells], seen["action"]))
            score = (round(same_action, 2), round(decides(seen["before"], states[cells]), 2))
            if score > best_score:
                best, best_score = Pairing(layout, updates, taken, by_episode), score
        if best_score == (1.0, 1.0):
            break
    return best


def action_last(key: Key) -> tuple[Key, Key]:
    return key[:-1], key[-1:]


def numbered(layout: Layout, keys: Sequence[Key]) -> tuple[Array, Array, dict[Key, int], dict[Key, int]]:
    """Each key's state and action as numbers, and the numbering of each."""
    states: dict[Key, int] = {}
    actions: dict[Key, int] = {}
    cells = [(states.setdefault(s, len(states)), actions.setdefault(a, len(actions))) for s, a in map(layout, keys)]
    state_of, action_of = np.array(cells, int).reshape(-1, 2).T
    return state_of, action_of, states, actions


def _layouts(keys: Sequence[Key], n_actions: int) -> list[Layout]:
    """The ways in which a key may hold a state and an action."""

    def in_one_number(key: Any) -> tuple[Key, Key]:
        return (key[0] // n_actions,), (key[0] % n_actions,)

    def in_one_string(key: Key) -> tuple[Key, Key]:
        return action_last(tuple(re.findall(r"-?[^\W_]+", str(key[0]))))

    if any(len(key) > 1 for key in keys):
        return [action_last, lambda key: (key[1:], key[:1]), lambda key: (key[:-2], key[-2:])]
    return [in_one_number if all(isinstance(key[0], int) for key in keys) else in_one_string]


def _as_it_goes(first: Array, last: Array, latest: Array) -> Iterator[Pairs]:
    soonest = np.flatnonzero(starts(latest))
    yield soonest, latest[soonest]
    # Sarsa may wait for its next step, and then catches up when the episode ends.
    late = starts(latest) & ~first[latest]
    caught_up = ~late & last[latest] & np.r_[starts(latest)[1:], True]
    updates = np.flatnonzero(late | caught_up)
    yield updates, latest[updates] - late[updates]


def _after_episodes(record: Record, steps: Array, keys: Sequence[Key], key_of: Array, latest: Array) -> Iterator[Pairs]:
    """By the keys themselves, if they spell the steps out; and then by each order of going through an episode."""
    width = len(record.things) + 1
    distinct, moves = np.unique((steps["before"] + 1).astype(int) * width + steps["action"], return_inverse=True)
    number = {key: index for index, key in enumerate(keys)}
    spelled = [flat((record.things[move // width - 1], record.things[move % width])) for move in distinct.tolist()]
    step_keys = np.array([number.get(key, len(keys)) for key in spelled])[moves]
    episodes = steps["episode"].astype(int) * (len(keys) + 1)
    order = np.argsort(episodes + step_keys)
    found = order[np.searchsorted(episodes + step_keys, episodes[latest] + key_of, sorter=order) % len(order)]
    same = (step_keys[found] == key_of) & (episodes[found] == episodes[latest])
    if same.mean() > SURE:
        yield np.flatnonzero(same), found[same]

    begins = np.flatnonzero(starts(steps["episode"]))
    spans = [range(*ends) for ends in zip(begins, [*begins[1:], len(steps)], strict=True)]
    batches = np.split(np.arange(len(latest)), np.searchsorted(latest, begins[1:]))
    for arrange in _visiting_orders(moves.tolist()):
        updates: list[int] = []
        taken: list[int] = []
        for span, batch in zip(spans, batches, strict=True):
            if len(visits := arrange(span)) == len(batch):
                updates += batch.tolist()
                taken += visits
        if len(updates) > len(latest) / 2:
            yield np.array(updates), np.array(taken)


def _visiting_orders(moves: list[int]) -> list[Callable[[Sequence[int]], Sequence[int]]]:
    def once(span: Sequence[int]) -> Sequence[int]:
        return list({moves[step]: step for step in span}.values())

    return [lambda span: span[::-1], list, lambda span: once(span)[::-1], once, lambda span: once(span[::-1])]
