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

Place = tuple[int, bool]  # a state, and whether the episode has ended


@dataclass(frozen=True)
class Route:
    """`actions[i]` leads from `states[i]` to `states[i + 1]`. If it loops, the last state is also an earlier one."""

    states: Ints
    actions: Ints
    loops: bool


def route(world: Any, table: Any, start: int | None = None) -> Route:
    """The likeliest way for a Q table's greedy policy to end the episode or, if it can get stuck, to get stuck.

    By default it sets out from the likeliest start, among those that can get stuck if there are any.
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
    states, actions = _likeliest_path(world, chances, start, stuck if loops[start] else None)
    visited = set(states[:-1])
    while loops[start] and states[-1] not in visited:
        visited.add(states[-1])
        steps = _steps(world, chances, states[-1])
        (state, _), action = max(steps, key=lambda step: (step[0][0] != states[-1], steps[step]))
        states.append(state)
        actions.append(action)
    return Route(np.array(states), np.array(actions), bool(loops[start]))


def _likeliest_path(world: MDP, chances: Floats, start: int, goals: Bools | None) -> tuple[list[int], list[int]]:
    """Dijkstra's search, for one of the goals or else for the episode's end."""
    came_by: dict[Place, tuple[int, int]] = {}
    frontier = [(0.0, (start, False), start, 0)]
    while True:
        surprise, place, previous, action = heapq.heappop(frontier)
        state, ended = place
        if place in came_by or (ended and goals is not None):
            continue
        came_by[place] = previous, action
        if ended or (goals is not None and goals[state]):
            break
        for (onward, action), chance in _steps(world, chances, state).items():
            heapq.heappush(frontier, (surprise - math.log(chance), onward, state, action))
    states, actions = [state], []
    while place != (start, False):
        previous, action = came_by[place]
        states.append(previous)
        actions.append(action)
        place = previous, False
    return states[::-1], actions[::-1]


def _steps(world: MDP, chances: Floats, state: int) -> dict[tuple[Place, int], float]:
    steps: dict[tuple[Place, int], float] = defaultdict(float)
    for action in np.flatnonzero(chances[state]).tolist():
        for probability, next_state, _, terminated in world.outcomes(state, action):
            steps[(next_state, terminated), action] += chances[state, action] * probability
    return steps
