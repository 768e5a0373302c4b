"""The Q table, for any world."""

import numpy as np
from numpy.typing import ArrayLike
from rich.table import Table
from rich.text import Text

from tabrl.views.arrays import World, all_tied, best_in_rows, indices, printable, read_q
from tabrl.views.description import can_stand

MOST_ROWS = 500
MOST_COLUMNS = 9  # with more actions than this, only the best are listed


def q_table(world: World, q: ArrayLike, *, states: ArrayLike | None = None) -> Table:
    """A row for each of `states` (by default the first 500 where the agent can act), with greedy actions starred."""
    values = read_q(world, q)
    legal, best = ~np.isneginf(values), best_in_rows(values)
    best &= ~all_tied(best, legal)[:, None]
    acting = legal.any(axis=1) & (can_stand(world.layout.cells.ravel()) if world.layout else True)
    shown = np.flatnonzero(acting)[:MOST_ROWS] if states is None else indices("states", states, world.n_states)
    names = [world.action_name(action) for action in range(world.n_actions)]
    wide = len(names) > MOST_COLUMNS
    notes = [] if wide else ["* greedy; no star where all are tied."]
    if states is None and len(shown) < acting.sum():
        notes.append(f"The first {len(shown):,} of {acting.sum():,} states.")
    rows = []
    for state in shown.tolist():
        if wide:
            chosen = ", ".join(names[action] for action in np.flatnonzero(best[state]))
            row = [entry(values[state].max(), False), Text(printable(chosen) or "all tied")]
        else:
            row = [entry(value, star) for value, star in zip(values[state], best[state], strict=True)]
        rows.append([Text(printable(world.state_name(state))), *row])
    table = Table("state", box=None, pad_edge=False, caption=" ".join(notes), caption_justify="left")
    for at, heading in enumerate(("value", "greedy actions") if wide else names, 1):
        least = None if wide else max((row[at].cell_len for row in rows), default=1)  # a number is never folded
        table.add_column(Text(printable(heading)), justify="right", overflow="fold", min_width=least)
    for row in rows:
        table.add_row(*row)
    return table


def entry(value: float, starred: bool) -> Text:
    if value == -np.inf:
        return Text("-", "dim")
    number = f"{value:.3f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.1e}"
    return Text(f"*{number}", "bold") if starred else Text(number)
