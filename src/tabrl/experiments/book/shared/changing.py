"""Dyna-Q and Dyna-Q+ in a maze whose wall moves."""

from typing import Any

import numpy as np

import tabrl
from tabrl import views
from tabrl.experiments.book import Sample
from tabrl.model.arrays import Ints


def race(
    sample: Sample, drawn: Sample, maze: str, change_at: int, steps: int, planning: int, kappa: float
) -> list[Ints]:
    """Train both agents, and draw their first few runs. Returns each one's goals so far, as (runs, steps + 1)."""
    before, after = tabrl.world(maze), tabrl.world(maze, changed=True)
    sample.page.figure.set_size_inches(10, 5.6)
    layout: Any = [["curves", "before"], ["curves", "after"]]
    axes = sample.page.figure.subplot_mosaic(layout, width_ratios=[2, 1])
    views.draw(views.picture(before), axes["before"]).set_title("at first")
    views.draw(views.picture(after), axes["after"]).set_title(f"after step {change_at:,}")

    options = {"alpha": 1, "planning": planning, "steps": steps, "changes": {change_at: after}, **sample.options}
    goals = {}
    for name, agent in {"Dyna-Q": "dyna-q", "Dyna-Q+": f"dyna-q-plus:kappa={kappa}"}.items():
        arrivals = tabrl.train(before, agent, **options).lengths.cumsum(axis=1)
        goals[name] = np.array([np.searchsorted(times, np.arange(steps + 1), side="right") for times in arrivals])
    curves = {name: counts[: drawn.runs] for name, counts in goals.items()}
    ax = views.draw_curves(
        curves, x=np.arange(steps + 1), window=1, xlabel="steps", ylabel="goals reached", ax=axes["curves"]
    )
    ax.axvline(change_at, color="grey", linestyle=":")
    ax.set_ylim(0, 1.1 * curves["Dyna-Q+"][:, -1].mean())
    return list(goals.values())
