"""Letting a program run with nobody there: no windows, no pauses and no questions."""

import builtins
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from tabrl.diagnosis.checking.watching.log import Log

WINDOWS = {"tkinter", "turtle", "webbrowser"}  # always replaced
DECORATION = {"tqdm", "seaborn", "IPython", "plotly", "imageio", "cv2", "ipywidgets", "google"}  # replaced if missing
STAR_NAMES = ["Tk", "Canvas", "Frame", "Label", "Button", "Toplevel", "Turtle", "Screen", "mainloop", "done"]
MOST_QUESTIONS = 10_000
IDLE_FRAMES = 500


class Absorbing(type):
    def __getattr__(cls, name: str) -> Any:
        return _absorb(name)


class Anything(metaclass=Absorbing):
    """Can be called, subclassed, indexed and asked for any attribute, and does nothing."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return _absorb(name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    __enter__ = __getitem__ = __setitem__ = __call__


def _absorb(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return Anything()


class Progress(Anything):
    def __init__(self, iterable: Iterable[Any] = (), *arguments: Any, **keywords: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)


class StandIns(Loader):
    """Finds and loads modules that do nothing."""

    def __init__(self, packages: set[str]) -> None:
        self.packages = packages

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        real = package in sys.modules and vars(sys.modules[package]).get("__loader__") is not self
        return ModuleSpec(name, self, is_package=True) if package in self.packages and not real else None

    def exec_module(self, module: ModuleType) -> None:
        def attribute(name: str) -> Any:
            _absorb(name)
            return Progress if name.startswith("tqdm") else Anything

        vars(module).update(__getattr__=attribute, trange=lambda *span, **_: Progress(range(*span)))
        if module.__name__ in WINDOWS:
            vars(module)["__all__"] = STAR_NAMES


class Unattended:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.after_import: dict[str, Callable[[Any], None]] = {"pygame": self.hurry, "matplotlib": self.keep_backend}
        self.questions = 0
        self.idle_frames = self.steps_at_last_frame = 0

    def install(self) -> None:
        sys.meta_path.insert(0, StandIns(WINDOWS))
        sys.meta_path.append(StandIns(DECORATION))
        vars(time)["sleep"] = Anything()
        vars(builtins).update(input=self.answer, display=Anything(), get_ipython=Anything())

    def answer(self, prompt: object = "") -> str:
        self.questions += 1
        if self.questions > MOST_QUESTIONS:
            raise EOFError("nobody is there to answer input()")
        return ""

    def keep_backend(self, matplotlib: Any) -> None:
        matplotlib.use = Anything()

    def hurry(self, pygame: Any) -> None:
        """Its window is already invisible. Take away its waits, and close it once the steps have stopped."""

        def events(*arguments: Any, **keywords: Any) -> list[Any]:
            self.idle_frames = self.idle_frames + 1 if self.log.n_steps == self.steps_at_last_frame else 0
            self.steps_at_last_frame = self.log.n_steps
            return [pygame.event.Event(pygame.QUIT)] if self.idle_frames > IDLE_FRAMES else []

        pygame.time.wait = pygame.time.delay = lambda milliseconds: milliseconds
        pygame.time.Clock = type("Clock", (Anything,), {"tick": lambda *_: 16, "get_fps": lambda _: 60.0})
        pygame.event.get = events
        pygame.event.wait = lambda *_: pygame.event.Event(pygame.QUIT)
