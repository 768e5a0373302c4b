"""What the parts of one page share."""

from collections.abc import Mapping
from typing import Any

from nicegui import ui

from tabrl.errors import InputError
from tabrl.lab.state.choices import Choices
from tabrl.lab.state.comparing import Comparer
from tabrl.lab.state.pace import Pace
from tabrl.lab.state.session import Session
from tabrl.lab.widgets import box, button, named
from tabrl.lab.worker import Change, Worker


class Desk:
    """The session belongs to the worker: widgets change it through `do`, and read it only while they are drawn."""

    session: Session

    def __init__(self) -> None:
        self.worker = Worker(self.complain)
        self.comparer = Comparer()
        self.playing = False
        self.speed = "4 moves/s"
        self.pace: Pace | None = None  # of the training under way, once it has compiled
        with box("message").props("role=alert") as self._banner:
            self._message = named(ui.label(), "message")
            button("", "close", self._hush, "Dismiss")
        self._hush()

    def open(self, query: Mapping[str, str]) -> None:
        def begin() -> None:
            self.session = Session(Choices(), self.worker.closed)
            try:
                self.session = Session(Choices.from_query(query), self.worker.closed)
            except InputError as error:
                raise InputError(f"This address could not be used, so the lab opened on the cliff. {error}") from None

        self.worker.do(begin)

    def do(self, change: Change) -> None:
        """Something new that the user asks for. What goes on by itself goes to the worker, and leaves the message."""
        self._hush()
        self.worker.do(change)

    def choose(self, **changes: Any) -> None:
        self.do(lambda: self.session.choose(**changes))

    def toggle_play(self) -> None:
        self.playing = not self.playing
        self.do(lambda: None)

    def complain(self, problem: str) -> None:
        self._message.text, self._banner.visible = problem, True

    def _hush(self) -> None:
        self._banner.visible = False
