"""Sensitivity curves and heat maps."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import SymmetricalLogLocator

from tabrl.experiments.plan import written
from tabrl.experiments.ranking import Ranking, Row, best_of_each
from tabrl.model.arrays import Floats
from tabrl.views import colours
from tabrl.views.figures import check_kind, new_figure
from tabrl.views.fonts import add_fallback_fonts
from tabrl.words import number

type Panel = Callable[[Axes], None]
type Lines = dict[str, dict[Any, Row]]  # for each agent, its best setting at each value
type Styles = dict[str, dict[str, Any]]  # by agent

# In inches. Matplotlib's own layout would draw everything twice, which takes as long as many settings do.
WIDE, TALL, LEFT, RIGHT, TOP, BOTTOM = 6.0, 4.0, 1.1, 0.45, 0.5, 0.75
LEGEND_LINE, FOOT = 0.25, 0.25

MOST_PANELS = 24
MOST_TICKS = 10
AXIS_LETTERS = 56  # that fit along a panel
LABEL_LETTERS = 11
WIDE_RANGE = 20  # values that differ by this factor go on a logarithmic scale
MARKERS = "osD^v"
PLAIN: Any = {"text.parse_math": False, "font.size": 9, "axes.titlesize": 10, "axes.titlelocation": "left"}


def plot(rankings: Sequence[Ranking], figure: Figure | None) -> Figure:
    rows = [*ranking.rows for ranking in rankings]
    styles = {agent: _style(at) for at, agent in enumerate(sorted(best_of_each(rows)))}
    every = list(_panels(rankings, styles))
    panels = every[:MOST_PANELS]
    across = min(2, len(panels))
    down, keys_across = -(-len(panels) // across), max(1, across * AXIS_LETTERS // (6 + max(map(len, styles))))
    width, height = WIDE * across, LEGEND_LINE * -(-len(styles) // keys_across) + TALL * down + FOOT
    remarks = ["Means, with 95% intervals."]
    if any(row.failed for row in rows):
        remarks.append("Hollow or hatched: failed runs are not in the mean.")
    if len(every) > len(panels):
        remarks.append(f"These are the first {len(panels)} of {len(every):,} panels; plot(world=...) draws one world.")
    with rc_context(PLAIN):
        figure = figure or new_figure(width, height)
        check_kind(figure, Figure)
        figure.set_size_inches(width, height)
        for at, panel in enumerate(panels):
            left, bottom = at % across * WIDE + LEFT, (down - 1 - at // across) * TALL + BOTTOM + FOOT
            box = left / width, bottom / height, (WIDE - LEFT - RIGHT) / width, (TALL - TOP - BOTTOM) / height
            panel(figure.add_axes(box))
        keys = [Line2D([], [], **style) for style in styles.values()]
        figure.legend(keys, list(styles), loc="upper center", ncols=keys_across, frameon=False)
        figure.text(0.5, FOOT / 2 / height, " ".join(remarks), color=colours.FAINT, ha="center")
    add_fallback_fonts(figure)
    return figure


def _style(position: int) -> dict[str, Any]:
    lap, hue = divmod(position, len(colours.SERIES))
    return {"color": colours.SERIES[hue], "marker": MARKERS[lap % len(MARKERS)], "markersize": 4.5}


def _panels(rankings: Sequence[Ranking], styles: Styles) -> Iterator[Panel]:
    """Heat maps come last, so that every world has its curves when there is no room for all."""
    by_name: dict[str, list[Ranking]] = {}
    for ranking in rankings:
        by_name.setdefault(ranking.rows[0].setting.place.world.name, []).append(ranking)
    for name, variants in by_name.items():
        if len(variants) > 1:
            title = f"{name}, with each agent at its best"
            yield partial(_curves, _across_variants(variants), styles, title, ", ".join(variants[0].varied))
        elif not _options(variants[0].rows):
            lines = {agent: {agent: row} for agent, row in best_of_each(variants[0].rows).items()}
            yield partial(_curves, lines, styles, variants[0].title, "agent")
    for ranking in rankings:
        yield from _curves_by_option(ranking, styles)
    for ranking, agent in product(rankings, styles):
        own = [row for row in ranking.rows if row.setting.agent == agent]
        if pair := _widest_pair(own):
            yield partial(_heat_map, own, ranking, *pair)


def _across_variants(variants: Sequence[Ranking]) -> Lines:
    """Variants are the rankings of one world, such as at each of its sizes."""
    lines: Lines = {}
    for ranking in variants:
        values = list(ranking.varied.values())
        for agent, row in best_of_each(ranking.rows).items():
            lines.setdefault(agent, {})[values[0] if len(values) == 1 else ", ".join(map(written, values))] = row
    return lines


def _curves_by_option(ranking: Ranking, styles: Styles) -> Iterator[Panel]:
    options = _options(ranking.rows)
    for name in options:
        lines: Lines = {}
        for row in ranking.rows:
            if name in row.setting.parameters:
                lines.setdefault(row.setting.agent, {}).setdefault(row.setting.parameters[name], row)
        others = ", with other options at their best" if len(options) > 1 else ""
        yield partial(_curves, lines, styles, ranking.title + others, name)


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
    pairs = combinations(sorted(options, key=lambda name: -len(options[name])), 2)
    return next((pair for pair in pairs if any({*pair} <= row.setting.parameters.keys() for row in rows)), None)


def _curves(lines: Lines, styles: Styles, title: str, option: str, ax: Axes) -> None:
    values = _in_order(*line for line in lines.values())
    scale = _scale_for(values)
    places = {value: value if scale else at for at, value in enumerate(values)}
    for agent, line in lines.items():
        own = _in_order(line)
        x, style = np.array([places[value] for value in own]), styles[agent]
        mean, low, high = np.array([astuple(line[value].mean) for value in own]).T
        joined, failed = np.array([*map(_is_number, own)]), np.array([line[value].failed > 0 for value in own])
        ax.plot(x[joined], mean[joined], color=style["color"])
        ax.errorbar(x, mean, (mean - low, high - mean), linestyle="", **style)
        ax.plot(x[failed], mean[failed], linestyle="", markerfacecolor=colours.PAPER, zorder=3, **style)
    ax.set_xscale(scale or "linear")
    _label(ax.xaxis, list(places.values()), values)
    rows = [*line.values() for line in lines.values()]
    _scale_figures(ax, [row.mean.mean for row in rows if row.failed < row.runs])
    measure = rows[0].measure
    ax.set(
        title=title, xlabel=option, ylabel=f"{measure.title} ({'higher' if measure.sign > 0 else 'lower'} is better)"
    )
    ax.margins(x=0.05 if scale else 0.4 / len(values) + 0.05)
    ax.minorticks_off()
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=colours.RULE, linewidth=0.5, alpha=0.6)


def _scale_for(values: Sequence[Any]) -> str | None:
    """The axis for an option's values, which are in order; None if they are best spaced evenly."""
    if not all(map(_is_number, values)):
        return None
    beyond_zero = values[values[0] == 0 :] or values
    if 0 < WIDE_RANGE * beyond_zero[0] <= values[-1] and np.median(beyond_zero) < values[-1] / 3:
        return "log" if values[0] else None
    return "linear"


def _scale_figures(ax: Axes, means: Sequence[float]) -> None:
    """One very bad setting would flatten the rest, unless the scale is logarithmic."""
    sizes = np.abs(means or [0.0])
    if len(set(np.sign(means))) == 1 and 1 <= sizes.min() < sizes.max() / WIDE_RANGE:
        ends = np.sign(means[0]) * np.array([sizes.min() / 1.5, sizes.max() * 1.5])
        ax.set_yscale("symlog", linthresh=0.5)
        ax.yaxis.set_major_locator(SymmetricalLogLocator(base=10, linthresh=0.5, subs=(1, 3)))
        ax.set_ylim(*np.sort(ends))
    ax.yaxis.set_major_formatter(lambda value, _: f"{value:,.8g}")


def _heat_map(rows: Sequence[Row], ranking: Ranking, x: str, y: str, ax: Axes) -> None:
    options = _options(rows)
    columns, lines = ({value: at for at, value in enumerate(options[name])} for name in (x, y))
    best: dict[tuple[int, int], Row] = {}
    for row in rows:
        if {x, y} <= (given := row.setting.parameters).keys():
            best.setdefault((lines[given[y]], columns[given[x]]), row)
    means = np.full((len(lines), len(columns)), np.nan)
    for cell, row in best.items():
        means[cell] = row.mean.mean

    image = _shade(means, ranking, ax)
    if failed := [_outline(cell) for cell, row in best.items() if row.failed]:
        ax.add_artist(PathPatch(Path.make_compound_path(*failed), fill=False, hatch="//", color=colours.ROUTE, lw=0))
    if max(means.shape) < MOST_TICKS:
        for (down, along), row in best.items():
            ink = colours.code(colours.ink_on(np.array(image.to_rgba(means[down, along], bytes=True)[:3], np.uint8)))
            words = "failed" if row.failed == row.runs else number(means[down, along])
            ax.text(along, down, words, ha="center", va="center", fontsize=8 - (len(columns) > 6), color=ink)
    ax.add_artist(PathPatch(_outline(next(iter(best))), fill=False, color=colours.WARNING, lw=2, clip_on=False))
    for axis, name in ((ax.xaxis, x), (ax.yaxis, y)):
        _label(axis, range(len(options[name])), options[name])
    others = ", with other options at their best" if len(options) > 2 else ""
    ax.set(title=f"{rows[0].setting.agent} on {ranking.title}\nbest outlined{others}", xlabel=x, ylabel=y)


def _outline(cell: tuple[int, int]) -> Path:
    square = Path.unit_rectangle()
    return Path(square.vertices + np.subtract(cell[::-1], 0.5), square.codes)


def _shade(means: Floats, ranking: Ranking, ax: Axes) -> AxesImage:
    """All agents share one scale of colour, which very bad settings do not stretch."""
    measure = ranking.rows[0].measure
    merits = np.array([measure.sign * row.mean.mean for row in ranking.rows if row.failed < row.runs] or [0.0])
    top = merits.max()
    floor = max(merits.min(), top - 4 * np.median(top - merits[merits < top])) if np.ptp(merits) else top
    ramp = LinearSegmentedColormap.from_list("merit", colours.BLUES[:: measure.sign]).with_extremes(bad=colours.RULE)
    low, high = sorted([measure.sign * floor, measure.sign * top])
    image = ax.imshow(means, cmap=ramp, vmin=low, vmax=high, origin="lower", aspect="auto", interpolation="nearest")
    beyond = "neither" if floor == merits.min() else "min" if measure.sign > 0 else "max"
    ax.figure.colorbar(image, ax=ax, label=measure.title, extend=beyond, fraction=0.09, pad=0.02)
    return image


def _label(axis: Any, places: Sequence[Any], values: Sequence[Any]) -> None:
    """Mark the values themselves, or as many as there is room for."""
    wrap = partial(textwrap.wrap, width=LABEL_LETTERS, max_lines=3, placeholder="…")
    labels = [[number(value)] if _is_number(value) else wrap(written(value)) for value in values]
    shares = (scaled := axis.get_transform().transform(np.array(places, float))) / (np.ptp(scaled) or 1)
    room = [(1 + max(map(len, label), default=0)) / AXIS_LETTERS if axis.axis_name == "x" else 0 for label in labels]
    shown = [0]
    for at in range(1, len(values)):
        if shares[at] - shares[shown[-1]] >= max(0.8 / MOST_TICKS, (room[at] + room[shown[-1]]) / 2):
            shown.append(at)
    axis.set_ticks([places[at] for at in shown], ["\n".join(labels[at]) for at in shown])
