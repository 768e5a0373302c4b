"""Paints a `views.Chart` with ECharts."""

from itertools import cycle
from typing import Any

import numpy as np
from nicegui import json, ui

from tabrl import views
from tabrl.lab.widgets import box
from tabrl.model.arrays import Floats
from tabrl.views import colours
from tabrl.views.curves import Curve
from tabrl.words import number

TEXT = {":fontSize": "rem(0.9)", "color": colours.FAINT}
LEVEL = {":width": "rem(0.11)", "color": colours.INK}
DASHES = {"dashed": [8, 5], "dotted": [2, 4]}
FEW_POINTS = 30  # each gets a dot
SHORT_NUMBER = "(value) => Array.isArray(value) ? value[1] : String(+Number(value).toPrecision(4))"


class Plot:
    def __init__(self, name: str) -> None:
        with box("plot", name):
            with box("plot-head"):
                self._title = ui.label().classes("heading")
                self._key = box("key")
            self._chart = ui.echart({}, renderer="svg")
        self._entries: list[tuple[str, str, str]] = []

    def show(self, chart: views.Chart, title: str, x_name: str, x_end: int | None = None) -> None:
        self._title.text = title
        curves = list(zip(chart.curves, chart.curves.values(), cycle(colours.SERIES)))
        levels = list(zip(chart.references.items(), cycle(DASHES)))
        self._show_key(
            [(name, "solid", colour) for name, _, colour in curves if len(curves) > 1]
            + [(f"{name}: {number(level)}", dash, colours.INK) for (name, level), dash in levels]
        )
        series = [*(_band(curve, colour), _line(name, curve, colour)) for name, curve, colour in curves]
        lines = [{"yAxis": level, "lineStyle": {**LEVEL, "type": DASHES[dash]}} for (_, level), dash in levels]
        marks = {"data": lines, "symbol": "none", "silent": True, "label": {"show": False}, "precision": 6}
        self._chart.props["options"] = {
            "animation": False,
            "grid": {":left": "rem(3.6)", ":right": "rem(1.6)", ":top": "rem(0.6)", ":bottom": "rem(2.9)"},
            "tooltip": {"trigger": "axis", "renderMode": "richText", ":valueFormatter": SHORT_NUMBER},
            "xAxis": {
                "name": x_name,
                "nameLocation": "middle",
                "nameTextStyle": TEXT,
                ":nameGap": "rem(1.7)",
                "minInterval": 1,
                "min": 0,
                "max": x_end,
                "axisLine": {"onZero": False},
                "splitLine": {"show": False},
                "axisLabel": {**TEXT, "hideOverlap": True},
            },
            "yAxis": {
                "min": chart.y_range[0],
                "max": chart.y_range[1],
                "splitNumber": 4,
                "axisLine": {"show": False},
                "axisTick": {"show": False},
                "axisLabel": {
                    **TEXT,
                    "showMinLabel": False,
                    "showMaxLabel": False,
                    "hideOverlap": True,
                    ":formatter": SHORT_NUMBER,
                },
            },
            "series": [*series, {"type": "line", "data": [], "markLine": marks}],
        }
        self._chart.update()

    def _show_key(self, entries: list[tuple[str, str, str]]) -> None:
        if entries != self._entries:
            self._entries = entries
            with self._key.clear():
                for text, dash, colour in entries:
                    ui.label(text).style(f"--line: {dash} {colour}")


def _line(name: str, curve: Curve, colour: str) -> dict[str, Any]:
    return {
        "type": "line",
        "name": name,
        ":data": _points(curve.x, curve.mean),
        "color": colour,
        "symbol": "circle",
        "showSymbol": len(curve.x) <= FEW_POINTS,
        "lineStyle": {":width": "rem(0.16)"},
    }


def _band(curve: Curve, colour: str) -> dict[str, Any]:
    """One outline: along the top, and back along the bottom."""
    known = np.isfinite(curve.low + curve.high)
    x, low, high = curve.x[known], curve.low[known], curve.high[known]
    return {
        "type": "line",
        ":data": _points(np.concatenate([x, x[::-1]]), np.concatenate([high, low[::-1]])),
        "areaStyle": {"color": colour, "opacity": 0.22},
        "lineStyle": {"width": 0},
        "symbol": "none",
        "silent": True,
        "tooltip": {"show": False},
    }


def _points(x: Floats, y: Floats) -> str:
    """JavaScript for them, marked so that Vue does not watch each number. What is not finite leaves a gap."""
    return f"Vue.markRaw({json.dumps(np.column_stack([x, y]).tolist())})"
