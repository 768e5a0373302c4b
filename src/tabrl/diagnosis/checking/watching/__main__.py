"""Run the job in the file named first, and write the record to the file named second."""

import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

import numpy as np

from tabrl.diagnosis.checking.record import Ending, Job, Place, Record
from tabrl.diagnosis.checking.watching.environments import describe
from tabrl.diagnosis.checking.watching.log import Log
from tabrl.diagnosis.checking.watching.rewriting import Hooks
from tabrl.diagnosis.checking.watching.unattended import Unattended

TICK = 0.1


class Session:
    def __init__(self, job: Job, output: Path) -> None:
        self.job, self.output = job, output
        self.folders = [Path(job.script).parent, Path(job.home)]
        self.log = Log(job, self.stop)
        self.hooks = Hooks(self.log)
        self.unattended = Unattended(self.log)
        self.imported: list[str] = []
        self.process = os.getpid()
        self.finishing = threading.Lock()

    def run(self) -> NoReturn:
        program = sys.modules["__main__"] = ModuleType("__main__")
        program.__file__ = self.job.script
        sys.argv = [self.job.script, *self.job.arguments]
        sys.path[:0] = map(str, self.folders)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        self.unattended.install()
        threading.Thread(target=self.keep_time, daemon=True).start()
        try:
            for file, source in self.job.sources.items():
                exec(self.hooks.compile(source, file), vars(program))
        except BaseException as error:
            if not (isinstance(error, SystemExit) and error.code in (None, 0)):
                self.finish(self.crash(error))
        self.finish(Ending("finished"))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Give hooks to the program's own modules too."""
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        origin, loader = Path(spec.loader.path), spec.loader
        if adjust := self.unattended.after_import.get(name):
            vars(loader)["exec_module"] = _followed_by(loader.exec_module, adjust)
            return spec
        depth = name.count(".") + (origin.stem == "__init__")
        for folder in self.folders:
            if folder in origin.parents[depth : depth + 2] and not name.startswith("tabrl"):
                file = origin.relative_to(folder).as_posix()
                vars(loader)["get_code"] = lambda _, file=file: self.compile_module(origin, file)
                return spec
        return None

    def compile_module(self, origin: Path, file: str) -> CodeType:
        self.imported.append(file)
        return self.hooks.compile(origin.read_bytes(), file)

    def keep_time(self) -> None:
        began = last_step = time.monotonic()
        steps, pause = 0, threading.Event()
        while time.monotonic() - began < self.job.max_seconds:
            pause.wait(TICK)
            if self.log.n_steps != steps:
                steps, last_step = self.log.n_steps, time.monotonic()
        self.stop("seconds", (time.monotonic() - last_step) / self.job.max_seconds)

    def stop(self, kind: Any, idle_share: float = 0.0) -> NoReturn:
        places = self.places(traceback.walk_stack(sys._current_frames()[threading.main_thread().ident or 0]))
        loops = tuple(loop for place in places for loop in self.hooks.loops if loop.holds(place))
        place = loops[0].place if loops else next(iter(places), None)
        self.finish(Ending(kind, place, idle_share=idle_share, loops=loops))

    def crash(self, error: BaseException) -> Ending:
        place = next(reversed(self.places(traceback.walk_tb(error.__traceback__))), None)
        words = str(error)
        if isinstance(error, SyntaxError):
            place, words = Place(error.filename or "", error.lineno or 1, (error.text or "").strip()), error.msg
        return Ending("crashed", place, f"{type(error).__name__}: {words}", self.unattended.questions > 0)

    def places(self, frames: Iterable[tuple[FrameType, int]]) -> list[Place]:
        places = ((frame.f_code.co_filename, line or frame.f_code.co_firstlineno) for frame, line in frames)
        return [self.hooks.place(file, line) for file, line in places if file in self.hooks.lines]

    def finish(self, ending: Ending) -> NoReturn:
        """Leave at once, as the program could catch any exception. Another thread that gets here waits for the end."""
        self.finishing.acquire()
        try:
            if os.getpid() == self.process:
                self.output.write_bytes(pickle.dumps(self.record(ending), pickle.HIGHEST_PROTOCOL))
        finally:
            os._exit(0)

    def record(self, ending: Ending) -> Record:
        log, hooks = self.log, self.hooks
        # The program may still be running, so each list is copied before those that it refers to.
        writes, steps = log.writes_from(0), log.steps_from(0)
        keys, stepped, seedings = hooks.tables.key_list(), hooks.environments.stepped(), hooks.chance.seedings[:]
        unseeded = hooks.chance.unseeded(live.env for live in stepped)
        return Record(
            ending=ending,
            steps=steps,
            writes=writes[: np.searchsorted(writes["step"], len(steps))],
            places=log.places[:],
            things=list(log.things),
            keys=keys,
            tables=hooks.tables.snapshots(writes, keys),
            hints=[probe.hint() for probe in hooks.probes if probe.changes],
            seedings=seedings,
            unseeded=unseeded,
            slips=list(log.slips.values()),
            environments={live.first_episode: describe(live.env, ending.kind != "seconds") for live in stepped},
            first_ties=hooks.first_ties,
            whole_reset=hooks.environments.whole_reset,
            imported=self.imported,
        )


def _followed_by(first: Callable[[ModuleType], None], second: Callable[[ModuleType], None]) -> Callable[..., None]:
    def both(module: ModuleType) -> None:
        first(module)
        second(module)

    return both


if __name__ == "__main__":
    Session(pickle.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2])).run()
