"""Checking every program in a folder."""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from rich.console import Console, Group
from rich.progress import track
from rich.table import Table
from rich.text import Text

from tabrl.cores import available_cores
from tabrl.diagnosis.checking.program import Options, check_program
from tabrl.diagnosis.checking.report import STYLES, Check, Verdict
from tabrl.diagnosis.checking.running import is_clutter
from tabrl.diagnosis.checking.sources import SUFFIXES
from tabrl.diagnosis.findings import Finding
from tabrl.errors import InputError
from tabrl.files import PathLike, csv_line, replacing
from tabrl.words import many
lazy from tabrl.views import plain_text

MOST_PROGRAMS = 2000


@dataclass(frozen=True)
class Checks:
    """A `Check` for each program."""

    programs: tuple[Check, ...]

    @property
    def verdict(self) -> Verdict:
        verdicts = {program.verdict for program in self.programs}
        return "faulty" if "faulty" in verdicts else "unverified" if "unverified" in verdicts else "correct"

    def to_dict(self) -> dict[str, Any]:
        return {"verdict": self.verdict, "programs": [program.to_dict() for program in self.programs]}

    def save_csv(self, path: PathLike) -> None:
        rows = [_row(program) for program in self.programs]
        lines = map(csv_line, [rows[0], *(row.values() for row in rows)])
        with replacing(path) as file:
            file.write("".join(f"{line}\r\n" for line in lines).encode("utf-8-sig"))

    def __rich__(self) -> Group:
        counts = Counter(program.verdict for program in self.programs)
        tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in STYLES if verdict in counts)
        table = Table(box=None, pad_edge=False)
        for heading in ("Program", "Verdict", "Found"):
            table.add_column(heading, overflow="fold", no_wrap=heading == "Verdict")
        for program in self.programs:
            table.add_row(Text(program.file), Text(program.verdict, STYLES[program.verdict]), _found(program))
        headline = Text(f"{many(len(self.programs), 'program')}: {tally}.", "bold")
        return Group(headline, Text(), table, Text("\nCheck one program on its own for the evidence and the fix."))

    def __str__(self) -> str:
        return plain_text(self)


def check_folder(folder: Path, options: Options) -> Checks:
    paths = sorted(islice(_programs(folder), MOST_PROGRAMS + 1), key=Path.as_posix)
    if len(paths) > MOST_PROGRAMS:
        raise InputError(f"{folder} holds more than {MOST_PROGRAMS:,} programs. Give one of its subfolders.")
    if not paths:
        raise InputError(f"{folder} holds no .py or .ipynb file. Give a program, or a folder of them.")
    pool, console = ThreadPoolExecutor(available_cores()), Console(stderr=True)
    try:
        done = pool.map(lambda path: _check_one(path, options), paths)
        shown = track(done, "checking", len(paths), console=console, transient=True, disable=not console.is_terminal)
        checks = dict(zip(paths, shown, strict=True))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    modules = {path.parent / name for path, check in checks.items() for name in check.imported}
    programs = {path: check for path, check in checks.items() if path not in modules or check.learners} or checks
    return Checks(tuple(replace(check, file=path.relative_to(folder).as_posix()) for path, check in programs.items()))


def _programs(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(Path(parent, name))]
        paths = (Path(parent, name) for name in files if name != "__init__.py")
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES and not is_clutter(path))


def _check_one(path: Path, options: Options) -> Check:
    try:
        return check_program(path, options)
    except Exception as error:  # whatever one program leads to, the rest are still checked
        return Check(str(path), (), (Finding("could-not-run", "note", str(error) or type(error).__name__),))


def _found(program: Check) -> Text:
    """Its faults or else its notes, and then its methods. Nearly every program is unseeded, so that is left out."""
    notes = [Text(code, "dim") for code in program.codes("note") if code != "unseeded"]
    faults = [Text(fault, "red") for fault in _faults(program)]
    return Text("\n").join([*(faults or notes), *(Text(each.method) for each in program.learners if each.rule)])


def _faults(program: Check) -> list[str]:
    faults = (each for each in program.findings if each.severity == "fault")
    return [each.code + (f" (line {each.line})" if each.line else "") for each in faults]


def _row(program: Check) -> dict[str, Any]:
    main, standing = program.main, program.main and program.main.standing
    return {
        "file": program.file,
        "verdict": program.verdict,
        "rule": program.rule,
        "alpha": main and (main.alpha or main.alpha_schedule),
        "gamma": program.gamma,
        "faults": "; ".join(_faults(program)),
        "notes": "; ".join(program.codes("note")),
        "regret": standing and standing.regret,
        "score": standing and standing.score,
        "best_score": standing and standing.best_score,
        "correct_runs_no_better": standing and standing.runs_no_better,
        "details": " ".join(each.message for each in program.findings),
    }
