"""Paints pictures in the terminal. Everything can be read without colour, and in ASCII if need be."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.columns import Columns
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.text import Text

from tabrl.model import Cell
from tabrl.views.arrays import clipped, printable, short
from tabrl.views.description import Picture

ARROWS = ("↖↑↗", "←o→", "↙↓↘")
ASCII_ARROWS = str.maketrans("".join(ARROWS), "7^9<o>1v3")  # diagonals as on a number pad
MARKS = {Cell.WALL: "#", Cell.CLIFF: "C", Cell.HOLE: "H", Cell.OBSTACLE: "!", Cell.GOAL: "G"}
STYLES = {Cell.WALL: "dim", Cell.CLIFF: "red", Cell.HOLE: "red", Cell.OBSTACLE: "red", Cell.GOAL: "bold"}
GAP = 3
MOST_ROWS = 36
LONGEST_LABEL = 10
BLOCKS_ACROSS = 12  # in the short form of a grid that does not fit
NARROW = 7  # columns; such a grid has room for more tied arrows in a cell

type Legend = dict[str, str]
type Styled = tuple[str, str]  # text and its style


@dataclass(frozen=True)
class TextMaps:
    """Maps side by side above one legend. Print it with Rich, or take `str()` for plain text."""

    pictures: Mapping[str, Picture]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        legend: Legend = {}
        maps = []
        for title, picture in self.pictures.items():
            lines = fitted(picture, options.max_width, options.ascii_only, legend)
            room = max(24, options.max_width // len(self.pictures) - GAP, *(line.cell_len for line in lines))
            heading = Text(safe(title, options.ascii_only), "bold").wrap(console, room) if title else ()
            maps.append((list(heading), lines))
        tallest = max((len(heading) for heading, _ in maps), default=0)
        blocks = ([*heading, *[Text()] * (tallest - len(heading)), *lines] for heading, lines in maps)
        yield Columns(map(Text("\n").join, blocks), padding=(1, GAP))
        key = "  ".join(f"{mark} {meaning}".strip() for mark, meaning in legend.items())
        notes = [*(picture.sheet.guide, picture.note) for picture in self.pictures.values()]
        yield from (Text(safe(line, options.ascii_only), "dim") for line in dict.fromkeys([key, *notes]) if line)

    def __str__(self) -> str:
        return plain_text(self)


def plain_text(renderable: RenderableType, width: int = 120) -> str:
    """Anything that Rich can print, as a string with no colour."""
    lines = Segment.split_lines(Console(file=io.StringIO(), width=width).render(renderable))
    return "\n".join("".join(segment.text for segment in line).rstrip() for line in lines)


def to_text(pictures: Picture | Mapping[str, Picture]) -> TextMaps:
    """A picture, or several by title, as arrow maps. A picture with values and no policy shows its numbers."""
    return TextMaps({"": pictures} if isinstance(pictures, Picture) else pictures)


def fitted(picture: Picture, width: int, ascii_only: bool, legend: Legend) -> list[Text]:
    """The map's lines: in full if they fit, or else in blocks."""
    rows, columns = picture.layout.cells.shape
    picture = picture.policy_only() if picture.has_policy else picture
    tall = wide = 1
    if rows > MOST_ROWS or 3 * columns > width:
        tall, wide = math.ceil(rows / BLOCKS_ACROSS), math.ceil(columns / BLOCKS_ACROSS)
    while True:
        used: Legend = {}
        lines = map_lines(picture.in_blocks(tall, wide), ascii_only, used)
        if wide >= columns or max(line.cell_len for line in lines) <= width:
            break
        wide += 1
    legend |= used
    if tall * wide > 1:
        if picture.has_policy and any("." in line.plain for line in lines):
            legend["."] = "mixed actions"
        legend[""] = f"(each mark sums up {tall}x{wide} cells of {rows}x{columns})"
    return lines


def map_lines(picture: Picture, ascii_only: bool, legend: Legend) -> list[Text]:
    rows = framed(picture, map_cells(picture, ascii_only, legend), legend)
    widths = [max(3, *(cell_len(text) for text, _ in column)) for column in zip(*rows, strict=True)]
    if max(widths) * len(widths) < 38:  # even columns look better, while two maps still fit side by side
        widths = [max(widths)] * len(widths)
    lines = [
        Text.assemble(*((set_cell_size(text, width), style) for (text, style), width in zip(row, widths, strict=True)))
        for row in rows
    ]
    for cell, title in picture.sheet.titles.items():  # from left to right, below the headings and after a row's name
        row, column = picture.layout.position(cell)
        before = set_cell_size(lines[row + 1].plain, sum(widths[: column + 1]))
        lines[row + 1] = Text(f"{before} {safe(title, ascii_only)}", "bold")
    return lines


def map_cells(picture: Picture, ascii_only: bool, legend: Legend) -> list[Styled]:
    route = set(picture.route.tolist())
    if route:
        legend["[ ]"] = picture.route_name
    marks, contents = cell_marks(picture, legend), cell_contents(picture, ascii_only, legend)
    cells = []
    for cell, kind in enumerate(picture.kinds.tolist()):
        body, style = safe(marks[cell] + contents[cell] or ".", ascii_only), STYLES.get(kind, "")
        if cell in route:
            style = "bold cyan"
        if picture.wrong[cell]:
            body, style, legend["x"] = f"{body}x", "bold magenta", "wrong action"
        cells.append((f"[{body}]" if cell in route else f" {body}", style))
    return cells


def framed(picture: Picture, cells: list[Styled], legend: Legend) -> list[list[Styled]]:
    """The cells in rows, with the wind below a map, or headings around a table."""
    sheet, columns = picture.sheet, picture.layout.columns
    rows = [cells[start : start + columns] for start in range(0, len(cells), columns)]
    if any(picture.layout.wind):
        legend["last row:"] = "wind, blowing up"
        rows.append([(f" {strength}", "dim") for strength in picture.layout.wind])
    if sheet.is_map:
        return rows
    top = [(f" {name}", "dim") for name in sheet.column_names]
    return [[(str(name), "dim"), *row] for name, row in zip(["", *sheet.row_names], [top, *rows], strict=True)]


def cell_marks(picture: Picture, legend: Legend) -> list[str]:
    """What is in each cell. A label that all cells of a kind share goes in the legend."""
    marks = [clipped(picture.layout.labels.get(cell, ""), LONGEST_LABEL) for cell in range(len(picture.kinds))]
    if picture.sheet.is_map:
        if picture.starts.size:
            legend["S"] = "start"
        for kind, mark in MARKS.items():
            cells = np.flatnonzero(picture.kinds == kind).tolist()
            found = {marks[cell] for cell in cells}
            shared = found.pop() if len(found) == 1 else ""
            for cell in cells:
                marks[cell] = mark if shared else mark + marks[cell]
                legend[mark] = f"{kind.name.lower()} {shared}"
        for cell in set(picture.starts.tolist()):
            marks[cell] = "S" + marks[cell]
    else:
        marks = [
            " " if kind == Cell.WALL else mark and f"{mark} " for mark, kind in zip(marks, picture.kinds, strict=True)
        ]
    if picture.agent_at is not None:
        marks[picture.agent_at], legend["@"] = "@" if picture.sheet.is_map else "@" + marks[picture.agent_at], "agent"
    return marks


def cell_contents(picture: Picture, ascii_only: bool, legend: Legend) -> list[str]:
    """Each cell's actions or, in a picture with none, its number."""
    if not picture.has_policy:
        return ["" if math.isnan(number) else short(number) for number in picture.numbers]
    arrows = [ARROWS[np.sign(down) + 1][np.sign(right) + 1] for down, right in picture.layout.moves]
    marks, joint = np.array(arrows or picture.sheet.action_marks), picture.sheet.joint
    room = 3 if picture.layout.columns <= NARROW else 1 if joint else 2
    contents = [
        "?" if tied else "*" if chosen.sum() > room else joint.join(marks[chosen])
        for chosen, tied in zip(picture.choices, picture.undecided, strict=True)
    ]
    legend |= {mark: name for mark, name in picture.sheet.action_key().values() if name}
    legend |= {mark: meaning for mark, meaning in (("*", "several tied"), ("?", "all tied")) if mark in contents}
    if shown := set(arrows) & set("".join(contents)):
        legend |= {"o": "stay"} if "o" in shown else {}
        legend |= {"7 9 1 3": "diagonals, as on a number pad"} if ascii_only and shown & set("↖↗↙↘") else {}
    return contents


def safe(text: str, ascii_only: bool) -> str:
    text = printable(text)
    return text.translate(ASCII_ARROWS).encode("ascii", "replace").decode() if ascii_only else text
