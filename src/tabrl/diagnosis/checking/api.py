"""`check`."""

from collections.abc import Sequence
from pathlib import Path

from tabrl.diagnosis.checking.folder import Checks, check_folder
from tabrl.diagnosis.checking.program import Options, check_program
from tabrl.diagnosis.checking.report import Check
from tabrl.errors import InputError
from tabrl.files import PathLike


def check(
    path: PathLike,
    *,
    table: str | None = None,
    arguments: Sequence[str] = (),
    max_steps: int = 1_000_000,
    max_seconds: float = 30,
    grade: bool = True,
) -> Check | Checks:
    """Run a program, recover its learning rule from what it does, and name its mistakes.

    The program runs with your own rights, and is not sandboxed.

    path: a .py file, a .ipynb file, or a folder of them.
    table: the table's name on the line that updates it, if there is doubt.
    arguments: the program's own command-line arguments.
    max_steps, max_seconds: the program is stopped at either, and judged on what it has done.
    grade: grade the final table among correct runs, where the world has a model.
    """
    for name, budget in {"max_steps": max_steps, "max_seconds": max_seconds}.items():
        if not (isinstance(budget, int | float) and 0 < budget <= 1e8):
            raise InputError(f"{name} must be above 0 and at most 100,000,000, not {budget!r}.")
    place, options = Path(path), Options(table, [str(each) for each in arguments], int(max_steps), max_seconds, grade)
    if not place.exists():
        raise InputError(f"There is no file or folder {place}. Check the name.")
    return check_folder(place, options) if place.is_dir() else check_program(place, options)
