import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import tabrl
from tabrl.model import MDP, Cell, Layout

KINDS = {".": Cell.FLOOR, "#": Cell.WALL, "C": Cell.CLIFF, "H": Cell.HOLE, "!": Cell.OBSTACLE, "G": Cell.GOAL}
FOUR = ((-1, 0), (0, 1), (1, 0), (0, -1))

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="session")
def cliff():
    return tabrl.world("cliff")


@pytest.fixture(scope="session")
def best(cliff):
    return tabrl.solve(cliff)


@pytest.fixture(scope="session")
def route():
    return [36, *range(24, 36), 47]


@pytest.fixture(scope="session")
def grid():
    """Makes a world that has a given look, and starts at the top left. Its actions do nothing."""

    def make(rows, moves=FOUR, **details):
        cells = np.array([[KINDS[letter] for letter in row] for row in rows])
        pairs = cells.size * len(moves)
        return MDP(
            n_actions=len(moves),
            first=np.arange(pairs + 1),
            probability=np.ones(pairs),
            next_state=np.zeros(pairs, np.int32),
            reward=np.ones(pairs),
            terminated=np.zeros(pairs, bool),
            start=np.eye(1, cells.size)[0],
            layout=Layout(cells, moves, **details),
        )

    return make


@pytest.fixture(scope="session")
def machine():
    """Not a grid, and named to trip up every painter."""
    table = {state: {action: [(1.0, (state + action) % 3, 1.0, False)] for action in range(2)} for state in range(3)}
    del table[2][0]
    return MDP.from_table(table, state_names=("[/bold]", "<b>&", r"$\nope$"), action_names=("keep", "[red]new"))
