"""What the page asks of a tab, and a layout that tabs share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from nicegui import ui

from tabrl import views
from tabrl.lab.desk import Desk
from tabrl.model import MDP
from tabrl.training import Comparison, Result

type Draw = Callable[[], None]


class Panes(ui.element):
    """A world, a side and a chart. A wide map leaves room for the chart beneath it; otherwise it goes to the side."""

    def __init__(self) -> None:
        super().__init__()
        self.classes("panes")

    def show(self, world: MDP) -> None:
        self.props["data-wide"] = bool(world.layout and world.layout.columns >= 2 * world.layout.rows)


class Tab(ABC):
    keys: ClassVar[dict[str, str]] = {}  # what each does, for the help
    figure: Result | Comparison | views.Picture | None = None  # to download
    result: Result | Comparison | None = None

    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    @abstractmethod
    def prepare(self) -> Draw:
        """Work out what to show, in the worker's thread. What it returns sets the widgets, on the event loop."""

    def press(self, key: str) -> None:  # noqa: B027, as a tab need have no keys
        """Act on a key, named as the window names it: "n", "up", "enter". The space bar is " "."""

    def tick(self) -> float:
        """While playing: ask for the next frame, and give the seconds to wait after it."""
        self.desk.playing = False
        return 0
