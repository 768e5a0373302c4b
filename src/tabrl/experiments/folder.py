"""The folder that keeps a sweep's work.

Format 1:

    experiment.json  the format's number, the versions that did the work, and each setting's identity, by its key
    work/*.npz       finished pieces: `pieces` has each one's key, first run and count, and `runs` their records

A file of work is written once, whole, and never changed. The other files are reports, made afresh from these.
"""

import json
import platform
import uuid
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from tabrl.errors import InputError
from tabrl.experiments.identity import digest
from tabrl.experiments.plan import Setting
from tabrl.files import replacing
from tabrl.model.arrays import Records

FORMAT = 1
MANIFEST, WORK, LOCK = "experiment.json", "work", ".lock"
CSV, FIGURE, REPORT = "runs.csv", "sweep.png", "report.html"
PIECE = np.dtype([("key", "S24"), ("first_run", "<i8"), ("runs", "<i8")])
ELSEWHERE = "Choose another folder"
# Digests of built-in rules whose files have since been rewritten, in the same version and to give the same runs
REWRITTEN = {"d8815d455e3006f10a979955", "4855a74564a188551c7f5661"}  # double-q, off-policy-mc

type Saved = tuple[str, int, Records]  # a setting's key, the first run's number, and the records from there on


def current_versions() -> dict[str, str]:
    versions = {name: metadata.version(name) for name in ("tabrl", "numpy", "numba", "scipy", "gymnasium")}
    return versions | {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}


@contextmanager
def opened(path: Path, settings: Sequence[Setting]) -> Iterator[Folder]:
    """The folder, for this process alone, if it is new or holds this experiment."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        in_the_way = [name for name in (WORK, CSV, FIGURE, REPORT) if (path / name).exists()]
        if in_the_way and not (path / MANIFEST).exists():
            raise InputError(f"{path} already has a {in_the_way[0]} that is not a sweep's. {ELSEWHERE}.")
        lock = filelock.FileLock(path / LOCK, blocking=False)
        held = lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another sweep is using {path}. Wait for it to end, or choose another folder.") from None
    except OSError as error:
        raise InputError(f"Cannot use {path} as a folder: {error.strerror or error}. {ELSEWHERE}.") from error
    with held:
        yield Folder(path, settings)


class Folder:
    """Use `opened`, which holds its lock."""

    def __init__(self, path: Path, settings: Sequence[Setting]) -> None:
        self.path, self.versions = path, current_versions()
        self.entries = {each.key: {"world": each.place.label, "identity": each.identity} for each in settings}
        # Built-in rules have no fingerprint, yet they too can be edited.
        built_in = {each.algorithm for each in settings if each.algorithm.built_in}
        self.sources = {algorithm.name: digest(algorithm.source) for algorithm in built_in}
        self._begun = False
        try:
            self._join(json.loads((path / MANIFEST).read_bytes()))
        except FileNotFoundError:
            pass
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{path / MANIFEST} is damaged, or is not a sweep's. {ELSEWHERE}.") from error

    def read(self) -> Iterator[Saved]:
        """All the work that is kept here. A damaged file is passed over, so its work is done again."""
        for file in sorted((self.path / WORK).glob("*.npz")):
            try:
                with file.open("rb") as stream, np.load(stream, allow_pickle=False) as archive:
                    pieces, runs = archive["pieces"], archive["runs"]
            except OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile:
                continue
            for (key, first_run, count), end in zip(pieces.tolist(), pieces["runs"].cumsum(), strict=True):
                yield key.decode(), first_run, runs[end - count : end]

    def begin(self) -> None:
        """Make ready for new work."""
        if self._begun:
            return
        if (theirs := self.versions["tabrl"]) != (ours := metadata.version("tabrl")):
            raise InputError(
                f"tabrl {theirs} did the work in {self.path}, and runs by tabrl {ours} may not match it. "
                f"To add to it, use tabrl {theirs}; or choose another folder."
            )
        manifest = {"tabrl_sweep": FORMAT, "versions": self.versions, "sources": self.sources, "settings": self.entries}
        with self.writing(MANIFEST) as path, replacing(path) as file:
            file.write(json.dumps(manifest).encode())
        with self.writing(WORK) as path:
            path.mkdir(exist_ok=True)
            for draft in [*self.path.glob(".*.part"), *path.glob(".*.part")]:  # left by a killed sweep
                draft.unlink()
        self._begun = True

    def keep(self, work: Sequence[Saved]) -> None:
        pieces = np.array([(key, first_run, len(records)) for key, first_run, records in work], PIECE)
        with self.writing(WORK) as path, replacing(path / f"{uuid.uuid4().hex}.npz") as file:
            np.savez(file, pieces=pieces, runs=np.concatenate([records for _, _, records in work]))

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """The path of something in the folder. A failure to write there says how to carry on."""
        try:
            yield self.path / name
        except (InputError, OSError) as error:
            cause = error.__cause__ or error
            # Windows will not replace a file that a spreadsheet has open.
            cure = "Close it if it is open" if isinstance(cause, PermissionError) and name == CSV else "Put that right"
            reason = getattr(cause, "strerror", None) or error
            raise InputError(
                f"Cannot write {self.path / name}: {reason}. {cure}, and run the same command to carry on."
            ) from error

    def _join(self, manifest: dict[str, Any]) -> None:
        """Take in what the folder holds, unless it is other work. Settings that have no work yet do not count."""
        if manifest["tabrl_sweep"] > FORMAT:
            raise InputError(f"A newer tabrl wrote {self.path}. Upgrade tabrl.")
        worked_on = {key for key, _, _ in self.read()}
        held = {key: entry for key, entry in manifest["settings"].items() if key in worked_on}
        if not held:
            return
        theirs, ours = _contents(held), _contents(self.entries)
        edited = [name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]]
        if manifest["versions"]["tabrl"] == self.versions["tabrl"]:
            before = self.sources | {name: old for name, old in manifest["sources"].items() if old not in REWRITTEN}
            edited += [f"rule for {name}" for name, source in self.sources.items() if before[name] != source]
        if edited:
            raise InputError(
                f"{self.path} holds work from a different {min(edited)}. Undo the edit, or {ELSEWHERE.lower()}."
            )
        if not _ungraded(held).keys() & _ungraded(self.entries).keys():
            raise InputError(
                f"{self.path} holds a different experiment: it has {_contrast(held, self.entries)}. "
                f"{ELSEWHERE}; or, to add to it, list the new values along with the old."
            )
        self.entries, self.versions = held | self.entries, manifest["versions"]
        self.sources = manifest["sources"] | self.sources


def _contents(entries: dict[str, Any]) -> dict[str, str]:
    """What each name stands for."""
    rules = {f"rule for {each['identity']['agent']}": each["identity"]["rule"] for each in entries.values()}
    return rules | {f"version of {each['world']}": each["identity"]["world"] for each in entries.values()}


def _ungraded(entries: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Ranking by steps grades more often, which makes new work but not a new experiment."""
    identities = {key: {**entry["identity"], "grade_every": None} for key, entry in entries.items()}
    return {digest(each): each | {"world": entries[key]["world"]} for key, each in identities.items()}


def _contrast(held: dict[str, Any], wanted: dict[str, Any]) -> str:
    """The options in which they have no value in common, in words."""
    sides = _ungraded(held).values(), _ungraded(wanted).values()
    contrasts = []
    for name in dict.fromkeys(*each for side in sides for each in side):
        theirs, ours = (sorted({str(each.get(name, "unset")) for each in side}) for side in sides)
        if name != "rule" and set(theirs).isdisjoint(ours):
            contrasts.append(f"{name} {','.join(theirs[:3])} (not {','.join(ours[:3])})")
    return " and ".join(contrasts[:2]) or "other settings"
