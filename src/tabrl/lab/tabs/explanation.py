"""The side of the Step tab: the latest move, its arithmetic, and the code that did it."""

import re

from nicegui import ui

from tabrl.agents import Algorithm
from tabrl.lab.state.run import Run
from tabrl.lab.state.stepping import Moment, Working, describe
from tabrl.lab.widgets import Code, Figures, box, named

FIRST_DEFINITION = re.compile(r"^(@|def |class ).*", re.MULTILINE | re.DOTALL)


class Explanation:
    def __init__(self) -> None:
        self._algorithm: Algorithm | None = None
        with box("stack side"):
            with box("card stack update"):
                with box("bar"):
                    self._title = named(ui.label().classes("heading"), "move")
                    self._how = named(ui.label().classes("badge"), "how")
                self._step = Figures().classes("step")
                self._formula = ui.label().classes("formula rule")
                self._workings = box("scrolls workings", "workings").props("tabindex=0")
            with box("card stack source"):
                self._summary = ui.label()
                self._source = named(Code(), "source")

    def show(self, run: Run, moment: Moment) -> None:
        self._show_algorithm(run.algorithm)
        self._title.text, how, parts = describe(run)
        self._how.text = self._how.props["data-how"] = how
        self._step.show(parts)
        with self._workings.clear():
            for working in moment.workings:
                _write(working)
            ui.label(moment.remark).classes("faint")

    def _show_algorithm(self, algorithm: Algorithm) -> None:
        if algorithm is not self._algorithm:
            self._algorithm = algorithm
            self._summary.text, self._formula.text = algorithm.summary, algorithm.formula
            code = FIRST_DEFINITION.search(algorithm.source)  # what comes before it is on the page already
            self._source.show(code[0] if code else algorithm.source)


def _write(working: Working) -> None:
    with box("working"):
        with box("outcome"):
            ui.label(working.entry).classes("updated")
            ui.label(working.arithmetic)
        with box("outcome apart"):
            ui.label(working.change).classes("change")
            ui.label(working.exact).classes("faint")
