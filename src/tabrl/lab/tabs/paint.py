"""The Paint tab: edit the world, and see the exact solution and the agent follow."""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np
from nicegui import ui

from tabrl.lab.desk import Desk
from tabrl.lab.state import painting, stepping
from tabrl.lab.state.painting import BRUSHES, Painter, Position
from tabrl.lab.tabs import player
from tabrl.lab.tabs.base import Draw, Tab
from tabrl.lab.widgets import Board, Entry, Figures, Slider, box, button, follow, named, toggle
from tabrl.views.sheets import DIRECTIONS
from tabrl.words import number
from tabrl.worlds import Grid


class PaintTab(Tab):
    keys: ClassVar = {
        "Arrows": "move the cursor",
        "Enter": "paint at the cursor",
        "L": "the next brush",
        "U": "undo",
        "Space and so on": "as in Step",
    }

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._cursor: Position | None = None  # it appears once a key is used
        with box("card stack main"):
            with box("bar") as self._tools:
                names = {name: name.capitalize() for name in BRUSHES}
                self._brushes = toggle("Brush", names, self._with(Painter.set_brush))
                self._amount = Entry("Reward", self._with(Painter.set_amount))
                self._undo = button("Undo", "undo", lambda: self.press("u"), "Take back the last edit (U)")
            self._guide = ui.label("Click or drag to paint. The numbers, arrows and route are the exact solution.")
            self._guide.classes("faint")
            self._board = Board("paint board", "The world and its exact solution. Arrows move a cursor; Enter paints")
            self._board.classes("paintable")
            self._board.on("pointerdown", lambda: desk.do(lambda: self._painter.begin_stroke()), args=[])
            for event in ("pointerdown", "pointermove"):
                self._board.on_cell(event, lambda cell: desk.worker.do(lambda: self._painter.drag(cell)))
            self._warning = named(ui.label().classes("warning"), "warning")
            with box("bar"):
                self._exact = Figures()
                self._add_rules()
        with box("card stack side"):
            self._title = ui.label().classes("heading")
            ui.label("It keeps what it has learned when you paint.").classes("faint")
            self._agent = Board("agent board", "The agent's values, with its wrong actions marked")
            self._figures = Figures()
            self._player = player.Player(desk)

    def _add_rules(self) -> None:
        with box("bar") as self._rules:
            self._rows = Entry("Rows", lambda text: self.desk.do(lambda: self._painter.resize(rows=text)))
            self._columns = Entry("Columns", lambda text: self.desk.do(lambda: self._painter.resize(columns=text)))
            self._step_reward = Entry("Step reward", self._with(Painter.set_step_reward))
            self._slip = Entry("Slip", self._with(Painter.set_slip), "The chance of moving sideways instead")
            self._slip_slider = Slider("Slip", self._with(Painter.set_slip), 0, 1, 0.05)

    def prepare(self) -> Draw:
        session = self.desk.session
        moment = stepping.moment(session, "policy", mark_wrong=True)
        grid = session.world.grid
        picture = painting.solution_picture(session.best, self._cursor)
        exact = {"exact value at the start": number(session.best.start_value)}
        exact["best return"] = number(session.best.quick_best_score)
        warning = painting.warning(session.world)
        self.figure, self.result = picture, moment.result

        def draw() -> None:
            self._board.show(picture)
            self._exact.show(exact)
            self._warning.text = warning
            self._title.text = f"The agent: {session.choices.agent}"
            self._agent.show(moment.picture)
            self._figures.show(moment.figures)
            self._player.show()
            self._tools.visible = self._guide.visible = self._rules.visible = grid is not None
            if isinstance(grid, Grid):
                self._show_tools(grid)

        return draw

    def press(self, key: str) -> None:
        if key in DIRECTIONS:
            self.desk.do(lambda: self._move_cursor(DIRECTIONS[key]))
        elif key == "enter":
            self.desk.do(lambda: self._painter.press(self._cursor) if self._cursor else None)
        elif key == "u":
            self.desk.do(lambda: self._painter.undo())
        elif key == "l":
            names = list(BRUSHES)
            self._brushes.value = names[(names.index(self._brushes.value or names[0]) + 1) % len(names)]
        else:
            self._player.press(key)

    def tick(self) -> float:
        return self._player.tick()

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self.desk.session)

    def _with(self, edit: Callable[..., object]) -> Callable[[object], None]:
        """A handler that has the worker make an edit with the control's value."""
        return lambda value: self.desk.do(lambda: edit(self._painter, value))

    def _move_cursor(self, step: Position) -> None:
        rows = self._painter.grid.rows
        moved = np.add(self._cursor, step) if self._cursor else (0, 0)
        row, column = np.clip(moved, 0, (len(rows) - 1, len(rows[0]) - 1)).tolist()
        self._cursor = row, column

    def _show_tools(self, grid: Grid) -> None:
        painter = self._painter
        follow(self._brushes, painter.brush)
        self._amount.visible = painter.brush in painter.amounts
        self._amount.label = "Strength" if painter.brush == "wind" else "Reward"
        self._amount.show(painter.amounts.get(painter.brush, ""))
        self._undo.enabled = painter.can_undo
        self._rows.show(len(grid.rows))
        self._columns.show(len(grid.rows[0]))
        self._step_reward.show(grid.step_reward)
        self._slip.show(grid.slip)
        self._slip_slider.show(grid.slip)
