"""Paints pictures in the terminal. Everything can be read without colour, and in ASCII if need be."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from tabrl.model import Cell
from tabrl.views.arrays import short
from tabrl.views.description import Picture

ARROWS = ("↖↑↗", "←o→", "↙↓↘")
ASCII_ARROWS = ("7^9", "<o>", "1v3")  # diagonals as on a number pad
MARKS = {Cell.WALL: "#", Cell.CLIFF: "C", Cell.HOLE: "H", Cell.OBSTACLE: "!", Cell.GOAL: "G"}
STYLES = {Cell.WALL: "dim", Cell.CLIFF: "red", Cell.HOLE: "red", Cell.OBSTACLE: "red", Cell.GOAL: "bold"}
MOST_ROWS = 32
BLOCKS_ACROSS = 12  # in the short form of a grid that does not fit
NARROW = 7  # columns; such a grid has room for more tied arrows in a cell

Legend = dict[str, str]


@dataclass(frozen=True)
class TextMaps:
    """Maps side by side above one legend. Print it with Rich, or take `str()` for plain text."""

    pictures: Mapping[str, Picture]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        legend: Legend = {}
        maps = []
        for title, picture in self.pictures.items():
            lines = fitted(picture, options.max_width, options.ascii_only, legend)
            if title:
                lines[:0] = Text(title, "bold").wrap(console, max(24, *(line.cell_len for line in lines)))
            maps.append(Text("\n").join(lines))
        yield Columns(maps, padding=(1, 3)) if len(maps) > 1 else maps[0]
        if legend:
            yield Text("  ".join(f"{mark} {meaning}".strip() for mark, meaning in legend.items()), "dim")

    def __str__(self) -> str:
        console = Console(width=120)
        lines = console.render_lines(self, console.options.update(), pad=False)
        return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)


def to_text(pictures: Picture | Mapping[str, Picture]) -> TextMaps:
    """A picture, or several by title, as arrow maps. A picture with values and no policy shows its numbers."""
    return TextMaps({"": pictures} if isinstance(pictures, Picture) else pictures)


def fitted(picture: Picture, width: int, ascii_only: bool, legend: Legend) -> list[Text]:
    """The map's lines: in full if they fit, or else in blocks."""
    rows, columns = picture.layout.cells.shape
    side = 1
    if rows > MOST_ROWS or 3 * columns > width:
        side = math.ceil(max(rows, columns) / BLOCKS_ACROSS)
    while True:
        used: Legend = {}
        lines = map_lines(picture.in_blocks(side), ascii_only, used)
        if side >= columns or max(line.cell_len for line in lines) <= width:
            break
        side += 1
    legend |= used
    if side > 1:
        legend[""] = f"(each mark sums up {min(side, rows)}x{min(side, columns)} cells of {rows}x{columns})"
    return lines


def map_lines(picture: Picture, ascii_only: bool, legend: Legend) -> list[Text]:
    layout, route = picture.layout, set(picture.route.tolist())
    if route:
        legend["[ ]"] = "route"
    marks = cell_marks(picture, legend)
    contents = cell_contents(picture, ascii_only, legend)
    cells = []
    for cell, kind in enumerate(picture.kinds.tolist()):
        body = marks[cell] + contents[cell] or "."
        if ascii_only:
            body = body.encode("ascii", "replace").decode()
        cells.append((f"[{body}]", "bold cyan") if cell in route else (f" {body}", STYLES.get(kind, "")))
    if any(layout.wind):
        legend["last row:"] = "wind, blowing up"
        cells += [(f" {strength}", "dim") for strength in layout.wind]
    widths = [max(3, *(cell_len(body) for body, _ in cells[at :: layout.columns])) for at in range(layout.columns)]
    if max(widths) * layout.columns < 38:  # even columns look better, while two maps still fit side by side
        widths = [max(widths)] * layout.columns
    lines = [Text() for _ in range(len(cells) // layout.columns)]
    for cell, (body, style) in enumerate(cells):
        row, column = layout.position(cell)
        lines[row].append(body + " " * (widths[column] - cell_len(body)), style)
    return lines


def cell_marks(picture: Picture, legend: Legend) -> list[str]:
    """What is in each cell. A label that all cells of a kind share goes in the legend."""
    labels = {cell: "".join(filter(str.isprintable, label)) for cell, label in picture.layout.labels.items()}
    marks = [labels.get(cell, "") for cell in range(len(picture.kinds))]
    for cell in set(picture.starts.tolist()):
        marks[cell], legend["S"] = "S" + marks[cell], "start"
    for kind, mark in MARKS.items():
        cells = np.flatnonzero(picture.kinds == kind).tolist()
        found = {marks[cell] for cell in cells}
        shared = found.pop() if len(found) == 1 else ""
        for cell in cells:
            marks[cell] = mark if shared else mark + marks[cell]
            legend[mark] = f"{kind.name.lower()} {shared}"
    if picture.agent_at is not None:
        marks[picture.agent_at], legend["@"] = "@", "agent"
    return marks


def cell_contents(picture: Picture, ascii_only: bool, legend: Legend) -> list[str]:
    """Each cell's arrows or, in a picture with none, its number."""
    if not picture.choices.any() and not picture.undecided.any():
        return ["" if math.isnan(number) else short(number) for number in picture.numbers]
    glyphs = ASCII_ARROWS if ascii_only else ARROWS
    arrows = np.array([glyphs[np.sign(down) + 1][np.sign(right) + 1] for down, right in picture.layout.moves])
    room = 3 if picture.layout.columns <= NARROW else 2
    contents = ["".join(arrows[chosen]) for chosen in picture.choices]
    contents = [
        "?" if tied else "*" if len(text) > room else text
        for text, tied in zip(contents, picture.undecided, strict=True)
    ]
    shown = set("".join(contents))
    meanings = {"o": "stay", "*": "several tied", "?": "all tied"}
    legend |= {mark: meaning for mark, meaning in meanings.items() if mark in shown}
    if shown & set("7913"):
        legend["7 9 1 3"] = "diagonals, as on a number pad"
    return contents
