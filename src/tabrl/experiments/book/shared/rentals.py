"""Policy iteration on Jack's car rental, drawn step by step."""

from typing import Any

import numpy as np
from matplotlib import colormaps

import tabrl
from tabrl.experiments.book import Page
from tabrl.model.arrays import Floats, Ints

MOVE_NONE = 5
LOTS = {
    "xlabel": "cars at the second lot",
    "ylabel": "cars at the first lot",
    "xticks": [0, 10, 20],
    "yticks": [0, 10, 20],
}


def iterate(page: Page, **rules: Any) -> tuple[Floats, Floats, Ints]:
    """The best values and moves, by the cars at each lot, and how many states each improvement changed."""
    world = tabrl.world("car-rental", **rules)
    best = tabrl.solve(world, first_policy=np.full(world.n_states, MOVE_NONE), history=True)
    values = best.values.reshape(21, 21)
    moves = np.reshape([stage.policy for stage in best.history], (-1, 21, 21)) - MOVE_NONE

    *maps, last = page.axes(2, 3, size=(11.5, 7.4)).flat
    for number, (ax, move) in enumerate(zip(maps, moves, strict=False)):
        image = ax.imshow(move, origin="lower", cmap=colormaps["RdBu"].resampled(11), vmin=-5.5, vmax=5.5)
        ax.set(title=f"π{number}", **LOTS)
    page.figure.colorbar(image, ax=maps[2], ticks=range(-5, 6), shrink=0.85, label="cars moved to the second lot")
    page.figure.colorbar(last.imshow(values, origin="lower"), shrink=0.85, label="value, $")
    last.set(title=f"values of π{len(moves) - 1}", **LOTS)
    return values, moves[-1], np.count_nonzero(np.diff(moves, axis=0), axis=(1, 2))
