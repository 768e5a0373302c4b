"""tabrl show."""

from pathlib import Path
from typing import Annotated

import typer

import tabrl
from tabrl.cli.options import Csv, Gif, Json, Maps, Plot, Smooth, check_outputs
from tabrl.cli.output import Exports, answer, say
from tabrl.errors import InputError
from tabrl.words import quoted


def show(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A result that --save wrote.")],
    table: Annotated[bool, typer.Option("--table", "--q", help="Print the Q table of the typical run too.")] = False,
    run: Annotated[int | None, typer.Option(metavar="N", help="Print the Q table of this run.")] = None,
    plot: Plot = None,
    smooth: Smooth = None,
    maps: Maps = True,
    csv: Csv = None,
    gif: Gif = None,
    as_json: Json = False,
) -> None:
    """Show a saved result: its report, a Q table, its figure."""
    check_outputs(plot, csv, gif, inputs=[file])
    if file.suffix.lower() in (".txt", ".map", ".toml", ".csv"):
        raise InputError(f"show takes a result that --save wrote. To see a world: {quoted(['tabrl', 'worlds', file])}")
    saved = tabrl.load(file)
    if gif and saved.results[0].setup.about.predicts:
        raise InputError(f"{file} holds predicted values, so it has no greedy episode to record. Use --plot instead.")
    wanted = saved.results if table or run is not None else []
    tables = [result.table(run) for result in wanted]
    data = saved.to_dict()
    for entry, each in zip(data["agents"], tables, strict=False):
        entry |= each.to_dict()
    answer(saved, as_json, data)
    for each in () if as_json else tables:
        print()
        answer(each, as_json)
    Exports(plot, csv, smooth, maps).write(saved)
    if gif:
        first = saved.results[0].table(run)
        tabrl.record_episode(first.world, first.q, gif)
        say(f"Recorded {gif}: {first.label}, run {first.run}")
