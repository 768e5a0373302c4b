"""A solution in words and pictures."""

import math
from collections.abc import Iterator
from typing import cast

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
lazy from matplotlib.figure import Figure

from tabrl import views
from tabrl.model import MDP
from tabrl.planning.graph import NO_GOAL, can_end, reachable
from tabrl.planning.policies import following
from tabrl.planning.routes import route_of
from tabrl.words import many, precise
lazy from tabrl.planning.solution import Solution

MOST_ROWS = 12
MOST_CELLS_WITH_NUMBERS = 150
MOST_STATES_WITH_ROUTE = 250_000


def report(solution: Solution, best_score: float, with_map: bool = True) -> RenderableType:
    world = solution.world
    parts: list[RenderableType] = [Text(_answer(solution), "bold"), Text(_set_up(solution), "dim")]
    parts.append(Text(f"Best score: {score_in_words(world, best_score)}."))
    if not world.layout:
        parts += ["", _table(solution)]
    elif with_map:
        drawn = picture_of(solution)
        maps = {"best actions" + (" on the first step" if solution.horizon else ""): drawn}
        if world.n_states <= MOST_CELLS_WITH_NUMBERS:
            maps["values"] = drawn.values_only()
        parts += ["", views.to_text(maps)]
    if notes := [*world.notes, *_notes(solution)]:
        parts += ["", *map(Text, notes)]
    return Group(*parts)


def picture_of(solution: Solution) -> views.Picture:
    world, policy = solution.world, following(solution.world.legal, solution.policy, 0.0)
    has_route = world.layout and world.episodic and not solution.horizon and world.n_states <= MOST_STATES_WITH_ROUTE
    # Undiscounted, even walking into a wall can tie with the best, and a map of ties would show no way out.
    choices = policy if solution.gamma == 1 and world.layout and _has_free_steps(world) else solution.optimal_actions
    route = route_of(world, policy).states if has_route else ()
    return views.picture(world, values=solution.values, policy=choices, route=route)


def plot(solution: Solution, figure: Figure | None) -> Figure:
    drawn, ax = picture_of(solution), None
    if figure is not None:
        height = 1.6 + min(7.4 * drawn.layout.rows / drawn.layout.columns, 6)
        figure.set_size_inches(8, height)
        ax = figure.add_axes((0.02, 0, 0.96, 1 - 0.45 / height))
    ax = views.draw(drawn, ax)
    ax.set_title(_title(solution), loc="left", fontweight="bold", parse_math=False)
    return cast("Figure", ax.figure)


def score_in_words(world: MDP, score: float) -> str:
    within = f"{'the time limit' if world.time_limit else 'the cap'} of {many(world.episode_cap, 'step')}"
    if math.isnan(score):
        return f"left out, as it takes long to work out within {within}"
    return f"{precise(score)}, undiscounted, within {within}"


def _has_free_steps(world: MDP) -> bool:
    return bool(((world.reward == 0) & ~world.terminated).any())


def _answer(solution: Solution) -> str:
    best = f"the best value while exploring with epsilon {solution.epsilon:g}" if solution.epsilon else "the best value"
    steps = f" over {many(solution.horizon, 'step')}" if solution.horizon else ""
    return f"{solution.world.name}: from the start, {best}{steps} is {precise(solution.start_value)}."


def _title(solution: Solution) -> str:
    settings = {"gamma": solution.gamma, "epsilon": solution.epsilon or None, "horizon": solution.horizon}
    return ", ".join(
        [solution.world.name, *(f"{name} {value:g}" for name, value in settings.items() if value is not None)]
    )


def _set_up(solution: Solution) -> str:
    method = solution.method.replace("-", " ")
    return f"gamma {solution.gamma:.15g}; {method}; no value is off by more than {_rounded_up(solution.error_bound)}"


def _rounded_up(bound: float) -> str:
    nearest = f"{bound:.0e}"
    digit, _, power = nearest.partition("e")
    return f"{float(nearest if float(nearest) >= bound else f'{int(digit) + 1}e{power}'):g}"


def _table(solution: Solution) -> Table:
    world, reached = solution.world, np.flatnonzero(reachable(solution.world))
    shown = reached[np.argsort(world.start[reached] == 0, kind="stable")] if len(reached) > MOST_ROWS else reached
    table = Table("state", "value", "best actions", box=None, pad_edge=False, caption_justify="left")
    table.columns[1].justify = "right"
    if len(shown) > MOST_ROWS:
        table.caption = f"{MOST_ROWS} of the {len(shown):,} states that an episode can reach, starts first"
        table.min_width = len(table.caption)
    for state in shown[:MOST_ROWS].tolist():
        best = np.flatnonzero(solution.optimal_actions[state]).tolist()
        names = [world.action_name(action) for action in best[:6]] + [f"and {len(best) - 6} more"] * (len(best) > 6)
        value = precise(solution.values[state], padded=True)
        table.add_row(Text(world.state_name(state)), value, Text(", ".join(names)))
    return table


def _notes(solution: Solution) -> Iterator[str]:
    world = solution.world
    if world.episodic and not can_end(world):
        yield NO_GOAL
    if solution.method in ("value-iteration", "modified-policy-iteration") and solution.gamma < 1:
        starts = world.start > 0
        if world.layout and np.array_equal(solution.optimal_actions[starts], world.legal[starts]):
            yield "At the start all actions tie, to within the tolerance. The method policy-iteration can look closer."
    if hopeless := int(np.isneginf(solution.values).sum()):
        states = many(hopeless, "state")
        yield f"From {states}, no policy is sure to finish and the losses never stop: the value there is -inf."
