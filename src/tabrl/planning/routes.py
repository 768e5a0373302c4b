"""One path through a world, to draw on a map."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import graph
from tabrl.planning.dynamics import dynamics_of
from tabrl.planning.policies import greedy
from tabrl.worlds import model_of

GOES_ON, ENDS, ENDS_AT_HAZARD = range(3)
Place = tuple[int, int]  # a state, and one of those three


@dataclass(frozen=True)
class Route:
    """`actions[i]` leads from `states[i]` to `states[i + 1]`. If it loops, the last state is also an earlier one."""

    states: Ints
    actions: Ints
    loops: bool


def route(world: Any, table: Any, start: int | None = None) -> Route:
    """The likeliest way for a Q table's greedy policy to end the episode or, if it can get stuck, to get stuck.

    It ends in a hole or the like only if it can reach no other end. A route that does not loop stops where all
    actions tie, since the table knows no way on. It sets out from the likeliest start, or the likeliest that can get
    stuck if any can.
    """
    model = model_of(world)
    return route_of(model, greedy(model, table), start)


def route_of(world: MDP, chances: Floats, start: int | None = None) -> Route:
    stuck, loops = graph.endless_states(dynamics_of(world, 1.0), chances > 0)
    if start is None:
        start = int(np.argmax(world.start + (loops & (world.start > 0))))
    elif start not in range(world.n_states) or not world.legal[int(start)].any():
        raise InputError(f"A route cannot start at {start!r}: give a state of {world.name} that has a legal action.")
    start = int(start)
    if not loops[start]:
        undecided = ((chances > 0) == world.legal).all(axis=1) & (world.legal.sum(axis=1) > 1)
        # The search is longest for an untrained table, which has no route to show.
        states, actions = ([start], []) if undecided[start] else _likeliest_path(world, chances, start, None)
        known = int(np.append(undecided[states[:-1]], True).argmax())
        return Route(np.array(states[: known + 1]), np.array(actions[:known], np.int64), loops=False)
    states, actions = _likeliest_path(world, chances, start, stuck)
    visited = set(states[:-1])
    while states[-1] not in visited:
        visited.add(states[-1])
        steps = _steps(world, chances, states[-1])
        (state, _), action = max(steps, key=lambda step: (step[0][0] != states[-1], steps[step]))
        states.append(state)
        actions.append(action)
    return Route(np.array(states), np.array(actions), loops=True)


def _likeliest_path(world: MDP, chances: Floats, start: int, goals: Bools | None) -> tuple[list[int], list[int]]:
    """Dijkstra's search, for one of the goals or else for the episode's end."""
    came_by: dict[Place, tuple[int, int]] = {}
    frontier = [(False, 0.0, (start, GOES_ON), start, 0)]
    while True:
        _, surprise, place, previous, action = heapq.heappop(frontier)
        state, ended = place
        if place in came_by or (ended and goals is not None):
            continue
        came_by[place] = previous, action
        if ended or (goals is not None and goals[state]):
            break
        for (onward, action), chance in _steps(world, chances, state).items():
            heapq.heappush(frontier, (onward[1] == ENDS_AT_HAZARD, surprise - math.log(chance), onward, state, action))
    states, actions = [state], []
    while place != (start, GOES_ON):
        previous, action = came_by[place]
        states.append(previous)
        actions.append(action)
        place = previous, GOES_ON
    return states[::-1], actions[::-1]


def _steps(world: MDP, chances: Floats, state: int) -> dict[tuple[Place, int], float]:
    steps: dict[tuple[Place, int], float] = defaultdict(float)
    for action in np.flatnonzero(chances[state]).tolist():
        first = int(world.first[state * world.n_actions + action])
        for outcome, (probability, next_state, _, terminated) in enumerate(world.outcomes(state, action), first):
            end = ENDS if world.hazard is None or not world.hazard[outcome] else ENDS_AT_HAZARD
            steps[(next_state, end if terminated else GOES_ON), action] += chances[state, action] * probability
    return steps
