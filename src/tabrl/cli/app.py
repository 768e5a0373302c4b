"""The program itself: its version, and how it ends."""

import gc
import sys
from typing import Annotated, NoReturn
lazy from importlib import metadata

import typer

from tabrl.cli.output import say, use_safe_streams
from tabrl.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130

app = typer.Typer(pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})


@app.callback(invoke_without_command=True)
def tabrl(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Tabular reinforcement learning: train fast, grade against the exact answer, see why.

    Start with: tabrl compare cliff q-learning sarsa
    """
    if version:
        print(f"tabrl {metadata.version('tabrl')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> NoReturn:
    gc.set_threshold(50_000)  # at the usual 700, a fifth of start-up goes on collecting while libraries load
    use_safe_streams()
    try:
        sys.exit(app(prog_name="tabrl", standalone_mode=False))
    except InputError as error:
        problem = str(error)
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "tabrl")
        problem = f"{error.format_message()} See `{command} --help`."
    except MemoryError as error:
        problem = f"Out of memory. {error}".rstrip(". ") + ". Make the job smaller."
    except KeyboardInterrupt, typer.Abort:
        sys.exit(INTERRUPTED)
    say(" ".join(problem.splitlines()))
    sys.exit(BAD_INPUT)
