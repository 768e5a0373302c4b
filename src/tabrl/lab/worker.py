"""Does a page's work off the event loop, one piece at a time, so that the page never freezes."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event

from tabrl.errors import InputError
from tabrl.training import Interrupted

type Change = Callable[[], object]

MOST_WAITING = 500


class Worker:
    """Changes wait in line. All that are waiting are made, and then the page is drawn once."""

    def __init__(self, complain: Callable[[str], None]) -> None:
        self.idle = False
        self.outdated = Event()  # set when a newer change makes the drawing under way pointless
        self.closed = Event()
        self._complain = complain
        self._waiting: list[Change] = []
        self._wake = asyncio.Event()

    @property
    def has_more(self) -> bool:
        return bool(self._waiting)

    def do(self, change: Change) -> None:
        if len(self._waiting) < MOST_WAITING:
            self._waiting.append(change)
        self.idle = False
        self.outdated.set()
        self._wake.set()

    def close(self) -> None:
        self.closed.set()
        self.do(lambda: None)

    async def work(self, draw: Callable[[], Awaitable[None]]) -> None:
        while await self._wake.wait() and not self.closed.is_set():
            while self._waiting and not self.closed.is_set():
                await self.attempt(self._waiting.pop(0))
            self._wake.clear()
            self.outdated = Event()
            if not self.closed.is_set():
                with self._reporting():
                    await draw()
            self.idle = not self._waiting

    async def attempt[Made](self, work: Callable[[], Made]) -> Made | None:
        """What the work gives; None if it was stopped or failed."""

        def until_stopped() -> Made | None:
            with suppress(Interrupted):  # a kind of KeyboardInterrupt, which would end the event loop
                return work()
            return None

        with self._reporting():
            return await asyncio.to_thread(until_stopped)
        return None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._complain(str(error))
        except Exception as error:  # one fault must not end the page
            logging.getLogger(__name__).exception("The lab met a fault.")
            self._complain(f"tabrl met a fault of its own ({type(error).__name__}). The terminal has the details.")
