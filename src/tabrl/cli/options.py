"""Arguments that several commands share. Values stay text: the API checks them, in the same words for every face."""

import functools
import inspect
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from tabrl.errors import InputError
from tabrl.words import keyword, literal
lazy from tabrl.files import check_writable
lazy from tabrl.views import check_figure_path
lazy from tabrl.worlds import world

# Lets an algorithm's own options, such as --lam, through to `split_arguments`.
OPEN_ENDED = {"ignore_unknown_options": True}

WORLD_HELP = "A name from `tabrl worlds`, a Gymnasium id, or a file."
WorldName = Annotated[str, typer.Argument(metavar="WORLD", help=WORLD_HELP)]
Sets = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="An option of the world, such as size=8.")
]
Map = Annotated[Path | None, typer.Option("--map", metavar="FILE", help="A text map to lay over the world's rules.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a figure: .png, .svg or .pdf.")]
Smooth = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Average the figure's returns over this many episodes.")
]
Maps = Annotated[bool, typer.Option(help="Draw each agent's maps under the figure's curves.")]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Export the curves, a row for each episode.")]
Gif = Annotated[Path | None, typer.Option(metavar="FILE", help="Record one greedy episode as a GIF.")]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the result, as .npz.")]

TRAINING = {
    "episodes": "Episodes in each run; 1000 by default.",
    "steps": "Steps in each run, instead of episodes.",
    "runs": "Independent runs; 100 by default, or 1 if the world has no model.",
    "seed": "Run i depends only on this and i; 0 by default.",
    "alpha": "Step size; 0.1 by default. Also 1/n, linear:1:0.01 or exponential:1:0.01.",
    "gamma": "Discount; the world's own by default.",
    "epsilon": "Chance of a random action; 0.1 by default. It can decay like alpha.",
    "temperature": "Explore by softmax, at this temperature.",
    "ucb": "Explore by upper confidence bounds, with this weight.",
    "initial": "The table's first value; 0 by default.",
    "policy": "For predictors: random or optimal.",
    "replay": "Replay this many old steps after each new one.",
    "buffer": "Steps kept for replay; 1000 by default.",
    "copies": "Copies of the world that feed each table.",
    "grade_every": "Record the exact regret this often.",
    "workers": "Threads; all cores by default.",
}


def with_training_options(command: Callable[..., None], without: Collection[str] = ()) -> Callable[..., None]:
    """Give a command the options of `tabrl.train`. It receives those that were set, in its `**options`."""

    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        command(**{name: value for name, value in arguments.items() if value is not None or name not in TRAINING})

    def parameter(name: str, text: str) -> inspect.Parameter:
        hint = Annotated[str | None, typer.Option(metavar="X", help=text, rich_help_panel="Training")]
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)

    own = [each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD]
    parameters = [*own, *(parameter(name, text) for name, text in TRAINING.items() if name not in without)]
    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapped


def split_arguments(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Tell plain arguments from options that Typer does not know. An option with no value is true."""
    plain, options, left = list[str](), dict[str, str](), list(words)
    while left:
        word = left.pop(0)
        if re.fullmatch(r"\w+=[^=]+", word) and not os.path.isfile(word):  # noqa: PTH113, as Path's may raise
            raise InputError(f"An agent's option is written --{word}, and a world's --set {word}.")
        if not word.startswith("--"):
            plain.append(word)
            continue
        name, equals, value = word[2:].partition("=")
        if not equals:
            value = left.pop(0) if left and not left[0].startswith("--") else "true"
        options[keyword(name)] = value
    return plain, options


def world_options(
    sets: Sequence[str] | None, map_file: Path | None, read: Callable[[str], Any] | None = None
) -> dict[str, Any]:
    options: dict[str, Any] = {"map": map_file} if map_file else {}
    for setting in sets or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f'--set takes NAME=VALUE, such as --set size=8, not "{setting}".')
        options[keyword(name)] = (read or literal)(value.strip())
    return options


def load_world(name: str, sets: Sequence[str] | None, map_file: Path | None) -> Any:
    return world(name, **world_options(sets, map_file))


def check_outputs(plot: Path | None, *others: Path | None, inputs: Iterable[str | Path | None] = ()) -> None:
    paths = [path for path in (plot, *others) if path]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same file name. Give each its own.")
    read = [Path(name) for name in inputs if name and os.path.isfile(name)]  # noqa: PTH113, as Path's may raise
    for path in paths:
        check_writable(path)
        if path.exists() and any(map(path.samefile, read)):
            raise InputError(f"Writing {path} would destroy it, and this command reads it. Choose another name.")
    if plot:
        check_figure_path(plot)
