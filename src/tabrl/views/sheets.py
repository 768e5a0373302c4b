"""Where each state goes on the page. A grid world has its map; any other world is laid out as a table."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabrl.model import MDP, Cell, Layout
from tabrl.model.arrays import Bools, Ints
from tabrl.views.arrays import World, clipped, round_step
lazy from tabrl.model.search import reached_states

NAMED_STATES = 25  # up to this many states each show their name
LISTED_ACTIONS = 8
CHART_SIDE = 64  # a chart with more rows or columns than this is no easier to read than a list
COMPASS = {"north": "↑", "south": "↓", "west": "←", "east": "→"}
DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
PLACE_AND_CASE = re.compile(r"\((\d+), ?(\d+)\) (.+)")  # as in Taxi's "(2,4) R to B"


@dataclass(frozen=True, eq=False)
class Sheet:
    layout: Layout
    states: Ints  # (cells,): the state in each cell, or -1
    row_names: Sequence[int | str]
    column_names: Sequence[int | str]
    action_names: tuple[str, ...] = ()  # only where actions are not moves, and so have no arrows
    guide: str = ""  # how to read the rows and columns
    titles: dict[int, str] = field(default_factory=dict)  # of panels, by the empty cell where each begins

    @property
    def is_map(self) -> bool:
        return not self.action_names

    @property
    def action_marks(self) -> list[str]:
        """A few characters that tell the actions apart: their last words, their first letters, or their numbers."""
        endings = [name.rpartition(" ")[2] for name in self.action_names]
        beginnings = ([name[:length].capitalize() for name in self.action_names] for length in (1, 2, 3))
        for marks in (endings, *beginnings):
            if len(set(marks)) == len(marks) and all(0 < len(mark) <= 3 for mark in marks):
                return [COMPASS.get(name, mark) for name, mark in zip(self.action_names, marks, strict=True)]
        return [str(action) for action in range(len(self.action_names))]

    @property
    def joint(self) -> str:
        """What goes between the marks of tied actions."""
        return "" if self.is_map or COMPASS.keys() & self.action_names else "/"

    def action_key(self) -> dict[int, tuple[str, str]]:
        """Each action's mark and name, unless there are too many to list."""
        pairs = (
            zip(self.action_marks, self.action_names, strict=True) if len(self.action_names) <= LISTED_ACTIONS else ()
        )
        return {action: (mark, "" if name == mark else name) for action, (mark, name) in enumerate(pairs)}

    def by_cell(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """Rearrange an array with a row for each state. What lands in an empty cell means nothing."""
        return by_state if self.is_map else by_state[self.states]

    def cells_of(self, states: Ints) -> Ints:
        """The cells of those states that are shown."""
        return states if self.is_map else np.flatnonzero(np.isin(self.states, states))


def arrow_keys(world: World) -> dict[str, int]:
    """The action that goes in each of the `DIRECTIONS`, where there is one."""
    if layout := world.layout:
        return {key: layout.moves.index(move) for key, move in DIRECTIONS.items() if move in layout.moves}
    names = [world.action_name(action) for action in range(world.n_actions)]
    return {key: names.index(name) for key, name in zip(DIRECTIONS, COMPASS, strict=True) if name in names}


def sheet_for(world: World) -> Sheet:
    if layout := world.layout:
        return Sheet(layout, np.arange(world.n_states), range(layout.rows), range(layout.columns))
    shape = tuple(getattr(world, "state_shape", ()))
    if len(shape) in (2, 3) and max(shape[0], math.prod(shape[1:])) <= CHART_SIDE:
        return chart_sheet(world, shape)
    return panel_sheet(world) or list_sheet(world)


def table_sheet(
    world: World, states: Ints, rows: Sequence[int | str], columns: Sequence[int | str], guide: str
) -> Sheet:
    named = enumerate(states.ravel().tolist() if world.n_states <= NAMED_STATES else ())
    labels = {cell: name for cell, state in named if state >= 0 and (name := world.state_name(state)) != str(state)}
    layout = Layout(np.where(states < 0, Cell.WALL, Cell.FLOOR), (), labels)
    names = enumerate(map(world.action_name, range(world.n_actions)))
    actions = tuple(f"action {name}" if name == str(action) else name for action, name in names)
    return Sheet(layout, states.ravel(), rows, columns, actions, guide)


def list_sheet(world: World) -> Sheet:
    """The states in order, in rows of a round length."""
    count = world.n_states
    columns = min(count, 5 if count <= NAMED_STATES else max(10, round_step(0.85 * math.sqrt(count))))
    states = np.arange(-(-count // columns) * columns).reshape(-1, columns)
    states[states >= count] = -1
    guide = "state number = row + column" if count > columns else ""
    return table_sheet(world, states, range(0, count, columns), range(columns), guide)


def chart_sheet(world: World, shape: tuple[int, ...]) -> Sheet:
    """A strategy chart: a state's first number is its row, its second its column, and a third picks the panel."""
    occurs = occurring(world).reshape(*shape[:2], -1)
    states = np.where(occurs, np.arange(world.n_states).reshape(occurs.shape), -1)
    rows, columns, panels = (np.unique(found).tolist() for found in occurs.nonzero())
    kept = states[np.ix_(rows, columns, panels)].transpose(0, 2, 1)
    gapped = np.pad(kept, ((0, 0), (0, 0), (0, 1)), constant_values=-1).reshape(len(rows), -1)[:, :-1]
    names = getattr(world, "axis_names", ()) or ("first number", "second number", "third number")
    guide = f"down: {names[0]}; across: {names[1]}"
    if len(shape) == 3:
        guide += f"; panels: {names[2]} {', '.join(map(str, panels))}"
    return table_sheet(world, gapped, rows, ([*columns, ""] * len(panels))[:-1], guide)


def panel_sheet(world: World) -> Sheet | None:
    """Where each state is named for a place and a case, a small map for each case."""
    if not NAMED_STATES < world.n_states <= CHART_SIDE**2:
        return None
    cases: dict[str, dict[tuple[int, int], int]] = {}
    for state in np.flatnonzero(occurring(world)).tolist():
        if not (name := PLACE_AND_CASE.fullmatch(world.state_name(state))):
            return None
        if cases.setdefault(name[3], {}).setdefault((int(name[1]), int(name[2])), state) != state:
            return None
    tall, wide = (2 + max(place[axis] for case in cases.values() for place in case) for axis in (0, 1))  # with a gap
    across = math.ceil(math.sqrt(len(cases)))
    down = math.ceil(len(cases) / across)
    if max(down * tall, across * wide) > CHART_SIDE:
        return None
    states, titles = np.full((down * tall, across * wide - 1), -1), {}
    for at, (title, case) in enumerate(cases.items()):
        top, left = at // across * tall, at % across * wide
        titles[top * states.shape[1] + left] = clipped(title, 2 * wide)
        for (row, column), state in case.items():
            states[top + 1 + row, left + column] = state
    rows: list[int | str] = ["", *range(tall - 1)]
    columns: list[int | str] = [*range(wide - 1), ""]
    return replace(table_sheet(world, states, rows * down, (columns * across)[:-1], ""), titles=titles)


def occurring(world: World) -> Bools:
    """The states in which a player can see that they have a move to make. A chart leaves out the rest."""
    if not isinstance(world, MDP):
        return np.ones(world.n_states, bool)
    found = reached_states(world)
    found[[hidden for hidden, _ in world.look_alikes]] = False
    return found
