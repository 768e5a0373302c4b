"""Sensitivity curves and heat maps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tabrl.experiments.plan import written
from tabrl.experiments.ranking import Ranking, Row, best_of_each
from tabrl.training.report import number
from tabrl.views import colours
from tabrl.views.figures import new_figure

Panel = Callable[[Axes], None]
Lines = dict[str, dict[Any, Row]]  # for each agent, its best setting at each value

PANEL_INCHES = (4.6, 3.5)
MOST_PANELS = 24
MOST_TICKS = 8
MOST_NUMBERED_CELLS = 64
MARKERS = "osD^v"
PLAIN = {"text.parse_math": False, "font.size": 9, "axes.titlesize": 10, "axes.titlelocation": "left"}


def plot(rankings: Sequence[Ranking], figure: Figure | None) -> Figure:
    rows = [row for ranking in rankings for row in ranking.rows]
    agents = list(dict.fromkeys(sorted(row.setting.agent for row in rows)))
    every = [*_across_worlds(rankings, agents), *(panel for each in rankings for panel in _within(each, agents))]
    panels = every[:MOST_PANELS]
    across = 2 if len(panels) == 4 else min(3, len(panels))
    down = -(-len(panels) // across)
    inches = (max(6.5, PANEL_INCHES[0] * across), PANEL_INCHES[1] * down + 0.3)
    with rc_context(PLAIN):  # type: ignore[arg-type]
        figure = figure or new_figure(*inches)
        figure.set_size_inches(inches)
        figure.set_layout_engine("constrained")
        for at, panel in enumerate(panels, 1):
            panel(figure.add_subplot(down, across, at))
        remarks = ["Means over runs, with 95% intervals."]
        if any(row.failed for row in rows):
            remarks.append("Hollow or hatched: some runs failed, and the mean is of the rest.")
        if len(every) > len(panels):
            remarks.append(f"These are the first {len(panels)} of {len(every):,} panels.")
        figure.supxlabel(" ".join(remarks), color=colours.FAINT, fontsize=9)
    return figure


def _across_worlds(rankings: Sequence[Ranking], agents: list[str]) -> Iterator[Panel]:
    """For a world with swept options, how each agent's best setting fares as they change."""
    by_name: dict[str, list[Ranking]] = {}
    for ranking in rankings:
        by_name.setdefault(ranking.rows[0].setting.place.world.name, []).append(ranking)
    for name, variants in by_name.items():
        lines: Lines = {}
        for ranking in variants:
            values = list(ranking.varied.values())
            for agent, row in best_of_each(ranking.rows).items():
                lines.setdefault(agent, {})[values[0] if len(values) == 1 else ", ".join(map(written, values))] = row
        if len(variants) > 1:
            yield partial(_curves, lines, agents, f"{name}: each agent at its best", ", ".join(variants[0].varied))


def _within(ranking: Ranking, agents: list[str]) -> Iterator[Panel]:
    options = _options(ranking.rows)
    for name in options:
        lines: Lines = {}
        for row in ranking.rows:
            if name in row.setting.parameters:
                lines.setdefault(row.setting.agent, {}).setdefault(row.setting.parameters[name], row)
        others = ", with other options at their best" if len(options) > 1 else ""
        yield partial(_curves, lines, agents, ranking.title + others, name)
    if not options and not ranking.varied:
        lines = {agent: {agent: row} for agent, row in best_of_each(ranking.rows).items()}
        yield partial(_curves, lines, agents, ranking.title, "agent")
    for agent in agents:
        own = [row for row in ranking.rows if row.setting.agent == agent]
        if pair := _widest_pair(own):
            yield partial(_heat_map, own, ranking, *pair)


def _options(rows: Iterable[Row]) -> dict[str, list[Any]]:
    """The options that take several values, with those values in order."""
    values: dict[str, list[Any]] = {}
    for row in rows:
        for name, value in row.setting.parameters.items():
            values.setdefault(name, []).append(value)
    return {name: _in_order(each) for name, each in values.items() if len(set(each)) > 1}


def _in_order(values: Iterable[Any]) -> list[Any]:
    return sorted(set(values), key=lambda value: (0, value) if _is_number(value) else (1, str(value)))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _widest_pair(rows: Sequence[Row]) -> tuple[str, str] | None:
    """The two options with most values, among those that some setting has both of."""
    options = _options(rows)
    names = sorted(options, key=lambda name: -len(options[name]))
    pairs = ((x, y) for at, x in enumerate(names) for y in islice(names, at + 1, None))
    return next((pair for pair in pairs if any({*pair} <= row.setting.parameters.keys() for row in rows)), None)


def _curves(lines: Lines, agents: list[str], title: str, option: str, ax: Axes) -> None:
    values = _in_order(value for line in lines.values() for value in line)
    numeric = all(map(_is_number, values))
    places = {value: value if numeric else at for at, value in enumerate(values)}
    for agent in sorted(lines):
        rows = [lines[agent][value] for value in _in_order(lines[agent])]
        x = np.array([places[value] for value in _in_order(lines[agent])])
        mean, low, high = np.array([list(vars(row.mean).values()) for row in rows]).T
        lap, hue = divmod(agents.index(agent), len(colours.SERIES))
        style: dict[str, Any] = {"color": colours.SERIES[hue], "marker": MARKERS[lap % len(MARKERS)], "markersize": 4.5}
        ax.errorbar(x, mean, (mean - low, high - mean), linestyle="-" if numeric else "", label=agent, **style)
        failed = np.array([row.failed > 0 for row in rows])
        ax.plot(x[failed], mean[failed], linestyle="", markerfacecolor=colours.PAPER, zorder=3, **style)
    if numeric and values[0] > 0 and values[-1] >= 20 * values[0] and np.median(values) < values[-1] / 3:
        ax.set_xscale("log")
        ax.minorticks_off()
    _label(ax.xaxis, list(places.values()), values)
    measure = rows[0].measure
    ax.set(
        title=title, xlabel=option, ylabel=f"{measure.title} ({'higher' if measure.sign > 0 else 'lower'} is better)"
    )
    ax.margins(x=0.05 if numeric else 0.4 / len(values) + 0.05)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=colours.RULE, linewidth=0.5, alpha=0.6)
    if option != "agent":
        ax.legend(ax.containers, sorted(lines), fontsize=8, framealpha=0.8, edgecolor="none")


def _heat_map(rows: Sequence[Row], ranking: Ranking, x: str, y: str, ax: Axes) -> None:
    options, measure = _options(rows), rows[0].measure
    best: dict[tuple[int, int], Row] = {}
    for row in rows:
        if {x, y} <= (given := row.setting.parameters).keys():
            best.setdefault((options[y].index(given[y]), options[x].index(given[x])), row)
    means = np.full((len(options[y]), len(options[x])), np.nan)
    for cell, row in best.items():
        means[cell] = row.mean.mean

    # All agents share one scale, which a few very bad settings do not stretch.
    merits = [measure.sign * row.mean.mean for row in ranking.rows if row.failed < row.runs] or [0.0]
    ends = measure.sign * np.quantile(merits, 0.1, method="lower"), measure.sign * max(merits)
    ramp = LinearSegmentedColormap.from_list("merit", colours.BLUES[:: measure.sign]).with_extremes(bad=colours.RULE)
    image = ax.imshow(means, cmap=ramp, vmin=min(ends), vmax=max(ends), origin="lower", aspect="auto")
    beyond = "neither" if min(merits) == measure.sign * ends[0] else "min" if measure.sign > 0 else "max"
    ax.figure.colorbar(image, ax=ax, label=measure.title, extend=beyond)
    for (down, along), row in best.items():
        if row.failed:
            ax.add_artist(Rectangle((along - 0.5, down - 0.5), 1, 1, fill=False, hatch="//", color=colours.ROUTE, lw=0))
        if means.size <= MOST_NUMBERED_CELLS and len(options[x]) <= MOST_TICKS:
            shade = np.array(image.to_rgba(means[down, along], bytes=True)[:3], np.uint8)
            words = "failed" if row.failed == row.runs else number(means[down, along])
            ax.text(along, down, words, ha="center", va="center", fontsize=8, color=colours.code(colours.ink_on(shade)))
    down, along = next(iter(best))
    ax.add_artist(Rectangle((along - 0.5, down - 0.5), 1, 1, fill=False, color=colours.WARNING, lw=2, clip_on=False))
    for axis, name in ((ax.xaxis, x), (ax.yaxis, y)):
        _label(axis, range(len(options[name])), options[name])
    others = ", other options at their best" if len(options) > 2 else ""
    ax.set(title=f"{rows[0].setting.agent} on {ranking.title}\nbest outlined{others}", xlabel=x, ylabel=y)


def _label(axis: Any, places: Sequence[Any], values: Sequence[Any]) -> None:
    every = -(-len(values) // MOST_TICKS)
    labels = [number(value) if _is_number(value) else written(value) for value in values[::every]]
    slanted = axis.axis_name == "x" and sum(map(len, labels)) > 40
    axis.set_ticks(places[::every], labels, **({"rotation": 30, "ha": "right"} if slanted else {}))
