"""Running a program in a process of its own, on a throwaway copy of its folder."""

import contextlib
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import psutil

from tabrl.diagnosis.checking.record import Ending, Job, Record
from tabrl.diagnosis.checking.sources import read_sources

SETTINGS = {
    "MPLBACKEND": "Agg",
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "QT_QPA_PLATFORM": "offscreen",
    "PYTHONIOENCODING": "utf-8",  # so that it can print anything; its files are read as Python would read them here
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
}
MARK = "TABRL_CHECK"  # a variable that every process which the program starts inherits
GRACE_SECONDS = 15  # to start, and to write the record
MOST_FILES, MOST_BYTES = 1000, 50_000_000


def watch(path: Path, arguments: Sequence[str], max_steps: int, max_seconds: float) -> Record:
    """If it crashes on one of Gym's old ways, it is run again with that mended."""
    job = Job(read_sources(path), path.name, str(path.resolve().parent), list(arguments), max_steps, max_seconds)
    record = _run(job)
    if "object has no attribute 'seed'" in record.ending.error:
        job = job._replace(mends=("seed",))
        record = _run(job)
    if record.ending.kind == "crashed" and record.whole_reset:
        # `state = env.reset()` is a mistake only if the program gets further without it.
        mended = _run(job._replace(mends=(*job.mends, "reset")))
        if mended.ending.kind != "crashed" or len(mended.steps) > len(record.steps) + 1:
            return mended
    return record


def is_clutter(path: Path) -> bool:
    hidden = path.name.startswith((".", "__pycache__", "__MACOSX", "node_modules", "site-packages"))
    return hidden or (path / "pyvenv.cfg").exists()


def _run(job: Job) -> Record:
    with tempfile.TemporaryDirectory(prefix="tabrl-check-", ignore_cleanup_errors=True) as scratch:
        folder, job_file, output = (Path(scratch, name) for name in ("program", "job", "record"))
        _copy_nearest(Path(job.home), folder)
        job_file.write_bytes(pickle.dumps(job._replace(script=str(folder / job.script))))
        command = [sys.executable, "-P", "-m", f"{__package__}.watching", str(job_file), str(output)]
        status = _wait_for(command, folder, job.max_seconds + GRACE_SECONDS)
        if not output.exists():
            return Record(Ending("killed", error="it would not stop" if status is None else f"exit status {status}"))
        record: Record = pickle.loads(output.read_bytes())
        return record


def _wait_for(command: list[str], folder: Path, seconds: float) -> int | None:
    """The exit status, or None if time ran out. Nothing that it started is left running."""
    mark, nowhere = uuid.uuid4().hex, subprocess.DEVNULL
    environment = {**os.environ, **SETTINGS, MARK: mark, "PYTHONPATH": _python_path()}
    earlier = set(psutil.pids())
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=nowhere, stdout=nowhere, stderr=nowhere) as child:
        try:
            return child.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            child.kill()
            # An orphan has no parent to be found by, but it has inherited the mark.
            for pid in set(psutil.pids()) - earlier:
                with contextlib.suppress(psutil.Error):
                    if (process := psutil.Process(pid)).environ().get(MARK) == mark:
                        process.kill()


def _python_path() -> str:
    """This process's, made absolute, and with tabrl on it even if that is not installed."""
    paths = [str(Path(each).resolve()) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    own = Path(__file__).parents[3]
    return os.pathsep.join(paths if own.name in ("site-packages", "dist-packages") else [*paths, str(own)])


def _copy_nearest(home: Path, copy: Path) -> None:
    """Copy the folder's files, nearest first, until there are more than a program's data would come to."""
    copy.mkdir()
    folders, files, size = deque([home]), 0, 0
    while folders and files < MOST_FILES:
        for path in _listed(folders.popleft())[: MOST_FILES - files]:
            files += 1
            with contextlib.suppress(OSError):  # such as a name that is too long for Windows
                if path.is_dir() and not is_clutter(path) and path != copy.parent:
                    (copy / path.relative_to(home)).mkdir()
                    folders.append(path)
                elif path.is_file() and size + path.stat().st_size <= MOST_BYTES:
                    size += path.stat().st_size
                    shutil.copyfile(path, copy / path.relative_to(home))


def _listed(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
