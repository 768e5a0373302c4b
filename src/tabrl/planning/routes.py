"""One path through a world, to draw on a map."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import graph
from tabrl.planning.policies import greedy
from tabrl.worlds import model_of

GOES_ON, ENDS, ENDS_AT_HAZARD = range(3)
KINDS = 3  # a place is numbered state x KINDS + one of those three


@dataclass(frozen=True)
class Route:
    """`actions[i]` leads from `states[i]` to `states[i + 1]`. If it loops, the last state is also an earlier one."""

    states: Ints
    actions: Ints
    loops: bool


class Moves(NamedTuple):
    """Where a policy can go in one step. Those from state s lie at `first[s]:first[s + 1]`."""

    first: Ints
    action: Ints
    place: Ints
    surprise: Floats  # -log(chance)

    def leaving(self, state: int) -> Iterator[tuple[int, int, float]]:
        span = slice(self.first[state], self.first[state + 1])
        return zip(self.action[span].tolist(), self.place[span].tolist(), self.surprise[span].tolist(), strict=True)


def route(world: Any, table: Any, start: int | None = None) -> Route:
    """The likeliest way for a Q table's greedy policy to end the episode or, if it can get stuck, to get stuck.

    It ends in a hole or the like only if it can reach no other end. A route that does not loop stops where all
    actions tie, since the table knows no way on. It sets out from the likeliest start, or the likeliest that can get
    stuck if any can.
    """
    model = model_of(world)
    return route_of(model, greedy(model, table), start)


def route_of(world: MDP, chances: Floats, start: int | None = None) -> Route:
    stuck, loops = graph.endless_states(world, chances > 0)
    if start is None:
        start = int(np.argmax(world.start + (loops & (world.start > 0))))
    elif start not in range(world.n_states) or not world.legal[int(start)].any():
        raise InputError(f"A route cannot start at {start!r}: give a state of {world.name} that has a legal action.")
    start = int(start)
    if not loops[start]:
        undecided = ((chances > 0) == world.legal).all(axis=1) & (world.legal.sum(axis=1) > 1)
        # The search is longest for an untrained table, which has no route to show.
        states, actions = ([start], []) if undecided[start] else _likeliest_path(_moves(world, chances), start, None)
        known = int(np.append(undecided[states[:-1]], True).argmax())
        return Route(np.array(states[: known + 1]), np.array(actions[:known], np.int64), loops=False)
    moves = _moves(world, chances)
    states, actions = _likeliest_path(moves, start, stuck)
    visited = set(states[:-1])
    while states[-1] not in visited:
        visited.add(states[-1])
        action, place, _ = min(moves.leaving(states[-1]), key=lambda move: (move[1] // KINDS == states[-1], move[2]))
        states.append(place // KINDS)
        actions.append(action)
    return Route(np.array(states), np.array(actions), loops=True)


def _likeliest_path(moves: Moves, start: int, goals: Bools | None) -> tuple[list[int], list[int]]:
    """Dijkstra's search, for one of the goals or else for the episode's end. SciPy's would take longer to import."""
    came_by: dict[int, tuple[float, int, int]] = {}  # for each place: the surprise, and the state and action before it
    frontier, settled = [(False, 0.0, start * KINDS)], set()
    while True:
        _, surprise, place = heapq.heappop(frontier)
        state, ended = divmod(place, KINDS)
        if place in settled or (ended and goals is not None):
            continue
        settled.add(place)
        if ended or (goals is not None and goals[state]):
            break
        for action, onward, more in moves.leaving(state):
            if onward not in settled:
                way, known = (surprise + more, state, action), came_by.get(onward)
                if not known or way[0] < known[0]:
                    heapq.heappush(frontier, (onward % KINDS == ENDS_AT_HAZARD, way[0], onward))
                if not known or way < known:
                    came_by[onward] = way
    states, actions = [state], []
    while place in came_by:
        _, previous, action = came_by[place]
        states.append(previous)
        actions.append(action)
        place = previous * KINDS
    return states[::-1], actions[::-1]


def _moves(world: MDP, chances: Floats) -> Moves:
    """Outcomes of one action that lead to one place are one move."""
    lengths, taken = np.diff(world.first), np.flatnonzero(chances)
    pair, outcome = np.repeat(taken, lengths[taken]), np.flatnonzero(np.repeat(chances.ravel() > 0, lengths))
    ending = ENDS if world.hazard is None else np.where(world.hazard[outcome], ENDS_AT_HAZARD, ENDS)
    place = KINDS * world.next_state[outcome] + np.where(world.terminated[outcome], ending, GOES_ON)
    _, earliest, move = np.unique(pair * KINDS * world.n_states + place, return_index=True, return_inverse=True)
    chance, kept = np.bincount(earliest[move], chances.flat[pair] * world.probability[outcome]), np.sort(earliest)
    state, action = np.divmod(pair[kept], world.n_actions)
    return Moves(np.searchsorted(state, np.arange(world.n_states + 1)), action, place[kept], -np.log(chance[kept]))
