"""Whole Matplotlib figures: learning curves, and the figure of a result."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import ArrayLike
lazy from matplotlib import pyplot

from tabrl.errors import InputError
from tabrl.model.checks import brief
from tabrl.views import colours
from tabrl.views.arrays import short
from tabrl.views.axes import PIXELS_PER_INCH, paint
from tabrl.views.colours import span
from tabrl.views.curves import Chart, chart
from tabrl.views.description import Picture
from tabrl.views.fonts import add_fallback_fonts
from tabrl.views.scene import LEFT, compose
from tabrl.views.shapes import text_width
from tabrl.words import number

DASHES = ("-", "--", ":", "-.")
LEGEND_INSIDE = 4  # entries; more would cover the curves

# The training figure, in pixels
WIDTH, CURVES, HEADING, TALLEST_MAP = 1200, 450, 34, 520
MOST_SPLIT = 3  # with more agents, each has one map for both its values and its policy


class OnceFigure(Figure):
    """A notebook shows a cell's result, and then every open figure. Closing this one as it is shown avoids a repeat."""

    def _repr_mimebundle_(self, **_: Any) -> None:
        if "inline" in pyplot.get_backend():
            pyplot.close(self)


def new_figure(width: float, height: float, **options: Any) -> Figure:
    return pyplot.figure(figsize=(width, height), FigureClass=OnceFigure, **options)


def check_kind(given: object, kind: type[Axes | Figure]) -> None:
    if not isinstance(given, kind):
        raise InputError(
            f"This draws on a Matplotlib {kind.__name__}, not on {brief(given)}. plot() takes a Figure, and "
            'plot_returns() and plot_regret() take Axes. For a file, write result.plot().savefig("result.png").'
        )


def draw_curves(
    curves: Mapping[str, ArrayLike],
    *,
    references: Mapping[str, float] | None = None,
    ylabel: str = "return",
    xlabel: str = "episode",
    x: ArrayLike | None = None,
    window: int | None = None,
    whole: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Plot each (runs, episodes) array as a moving average with a 95% band across runs, against reference levels."""
    summary = chart(curves, references=references, x=x, window=window, whole=whole)
    ax = ax or new_figure(8, 4.5, layout="constrained").add_subplot()
    check_kind(ax, Axes)
    handles = [*plot_curves(summary, ax), *plot_references(summary, ax)]
    labels = [str(line.get_label()) for line in handles]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if len(labels) > LEGEND_INSIDE else {}
    legend = ax.legend(handles, labels, fontsize=9, framealpha=0.9, edgecolor="none", **place)
    for text in legend.get_texts():
        text.set_parse_math(False)
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    ax.set_title(method(summary), loc="right", fontsize=9, color=colours.FAINT)
    ax.set_ylim(summary.y_range)
    ax.margins(x=0)
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=x is None))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color=colours.RULE, linewidth=0.5, alpha=0.6)
    add_fallback_fonts(ax)
    return ax


def plot_curves(summary: Chart, ax: Axes) -> list[Line2D]:
    lines = []
    bottom, top = summary.y_range
    for at, (name, curve) in enumerate(summary.curves.items()):
        lap, hue = divmod(at, len(colours.SERIES))
        colour, fair = colours.SERIES[hue], curve.fair
        if not curve.settled.size:
            name += " (no episode finished)"
        elif not bottom <= curve.settled[-1] <= top:
            name += f" (off the chart, near {short(curve.settled[-1])})"
        style: dict[str, Any] = {"linestyle": DASHES[lap % 4], "marker": "o" if len(curve.x) == 1 else ""}
        lines += ax.plot(curve.x[:fair], curve.mean[:fair], color=colour, linewidth=1.8, label=name, **style)
        ax.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.2, linewidth=0)
        if fair < len(curve.x):
            rest = slice(max(fair - 1, 0), None)
            ax.plot(curve.x[rest], curve.mean[rest], color=colour, linewidth=1, linestyle=":")
    return lines


def plot_references(summary: Chart, ax: Axes) -> list[Line2D]:
    return [
        ax.axhline(level, color=colours.INK, linewidth=1, linestyle=DASHES[at % 4], label=f"{name}: {number(level)}")
        for at, (name, level) in enumerate(summary.references.items())
    ]


def method(summary: Chart) -> str:
    """How the curves were made, in a line."""
    counts = {curve.runs for curve in summary.curves.values()}
    runs = f"{max(counts):,} runs" if len(counts) == 1 else "the runs"
    parts = ["one run" if counts == {1} else f"mean of {runs}, with 95% band"]
    if summary.window > 1:
        parts.append(f"moving average of {summary.window:,}")
    if any(curve.fair < len(curve.x) for curve in summary.curves.values()):
        parts.append("dotted where only some runs got so far")
    return "; ".join(parts)


def draw_training(
    panels: Mapping[str, Picture],
    curves: Mapping[str, ArrayLike],
    references: Mapping[str, float] | None = None,
    *,
    title: str = "",
    beside: Mapping[str, Any] | None = None,
    figure: Figure | None = None,
    **options: Any,
) -> Figure:
    """The learning curves above a value map and a policy map of each panel. `options` go to `draw_curves`.

    `beside` holds the arguments of a second, smaller `draw_curves`.
    The figure is a new one of pyplot's, unless an empty `figure` is given.
    """
    headings, maps = split(panels)
    squarish = any(panel.layout.columns <= min(1.3 * panel.layout.rows, 8) for panel in panels.values())
    across = 4 if squarish and len(maps) > 2 else 2
    slot = (WIDTH - 40) / across
    scenes = [compose(part, slot - 10, TALLEST_MAP) for part in maps]
    pitch = HEADING + max((scene.size[1] for scene in scenes), default=0)
    height = CURVES + pitch * -(-len(maps) // across)
    inches = (WIDTH / PIXELS_PER_INCH, height / PIXELS_PER_INCH)
    figure = figure or new_figure(*inches)
    check_kind(figure, Figure)
    figure.set_size_inches(inches)

    def place(left: float, top: float, wide: float, tall: float) -> Axes:
        return figure.add_axes((left / WIDTH, 1 - (top + tall) / height, wide / WIDTH, tall / height))

    figure.text(
        85 / WIDTH, 1 - 28 / height, title, fontsize=fitting(title, 12, WIDTH - 120), weight="bold", parse_math=False
    )
    charts = [{"curves": curves, "references": references, **options}, *([beside] if beside else [])]
    edges = (0, 0.62 * WIDTH, WIDTH - 35) if beside else (0, WIDTH - 35)
    for arguments, (left, right) in zip(charts, pairwise(edges), strict=True):
        ax = draw_curves(ax=place(left + 85, 60, right - left - 85, CURVES - 120), **arguments)
        make_room_for_legend(ax, keep=not left)
    for at, (heading, scene) in enumerate(zip(headings, scenes, strict=True)):
        row, column = divmod(at, across)
        ax = place(25 + column * slot, CURVES + row * pitch + HEADING, *scene.size)
        paint(scene, ax)
        size = fitting(heading, 10.5, slot * (2 if "" in headings else 1) - LEFT)  # a pair of maps shares one
        ax.set_title(heading, loc="left", x=LEFT / scene.size[0], fontsize=size, pad=3, parse_math=False)
    add_fallback_fonts(figure)
    return figure


def fitting(text: str, points: float, pixels: float) -> float:
    """The size in points, or a smaller one at which the text is no wider than so many pixels."""
    return min(points, 72 / PIXELS_PER_INCH * pixels / (0.92 * text_width(text) or 1))


def make_room_for_legend(ax: Any, keep: bool) -> None:
    """Narrow the axes by as much as their legend sticks out."""
    legend, box = ax.get_legend(), ax.get_position()
    if not keep:
        legend.remove()
    elif len(legend.get_texts()) > LEGEND_INSIDE:
        room = (legend.get_window_extent().width + 10) / ax.figure.bbox.width
        ax.set_position((box.x0, box.y0, max(box.width - room, box.width / 2), box.height))


def split(panels: Mapping[str, Picture]) -> tuple[list[str], list[Picture]]:
    """Headings and maps: each panel's values, then its policy. All values share a scale, so that they compare."""
    headings, maps = [], []
    low, high = span(np.concatenate([[], *(panel.numbers for panel in panels.values())]))
    for name, panel in panels.items():
        scale = panel.scale and replace(panel.scale, low=low, high=high)
        if scale and panel.has_policy and len(panels) <= MOST_SPLIT:
            headings += [f"{name}: values and greedy policy", ""]
            maps += [replace(panel.values_only(), scale=scale), panel.policy_only()]
        else:
            headings.append(name)
            maps.append(replace(panel, scale=scale))
    return headings, maps
