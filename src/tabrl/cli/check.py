"""tabrl check."""

from pathlib import Path
from typing import Annotated

import typer

import tabrl
from tabrl.cli.options import Json, check_outputs
from tabrl.cli.output import answer, say
from tabrl.errors import InputError
lazy from tabrl.diagnosis import Checks


def check(
    program: Annotated[Path, typer.Argument(metavar="PROGRAM", help="A .py file, a .ipynb file, or a folder of them.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGUMENTS]", help="The program's own arguments.")
    ] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="The table's name, if there is doubt.")] = None,
    max_steps: Annotated[int, typer.Option(help="Stop the program after this many steps.")] = 1_000_000,
    max_seconds: Annotated[float, typer.Option(help="Stop the program after this long.")] = 30,
    grade: Annotated[bool, typer.Option(help="Grade the final table among 100 correct runs.")] = True,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each program.")] = None,
    as_json: Json = False,
) -> int:
    """Run your own program, recover its learning rule, and name its mistakes.

    The program runs with your own rights, and is not sandboxed: check only code that you would run yourself.
    """
    check_outputs(None, csv, inputs=[program, *(arguments or ())])
    if csv and csv.suffix.lower() in (".py", ".ipynb"):
        raise InputError(f"--csv would write over {csv}. Give it a name that ends in .csv.")
    if arguments and Path(arguments[0]).suffix in (".py", ".ipynb"):
        raise InputError("Give one program. To check several, give their folder.")
    found = tabrl.check(
        program, table=table, arguments=arguments or (), max_steps=max_steps, max_seconds=max_seconds, grade=grade
    )
    answer(found, as_json)
    if csv:
        (found if isinstance(found, Checks) else Checks((found,))).save_csv(csv)
        say(f"Wrote {csv}")
    return int(found.verdict == "faulty")
