"""tabrl show."""

from pathlib import Path
from typing import Annotated

import typer

import tabrl
from tabrl.cli.options import Csv, Gif, Json, Plot, check_outputs
from tabrl.cli.output import answer
from tabrl.cli.train import export


def show(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A result that --save wrote.")],
    table: Annotated[bool, typer.Option("--table", "--q", help="Print the Q table of the typical run too.")] = False,
    run: Annotated[int | None, typer.Option(metavar="N", help="Print the Q table of this run.")] = None,
    plot: Plot = None,
    csv: Csv = None,
    gif: Gif = None,
    as_json: Json = False,
) -> None:
    """Show a saved result: its report, a Q table, its figure."""
    check_outputs(plot, csv, gif, inputs=[file])
    saved = tabrl.load(file)
    wanted = saved.results if table or run is not None else []
    tables = [result.table(run) for result in wanted]
    data = saved.to_dict()
    for entry, each in zip(data["agents"], tables, strict=False):
        entry |= each.to_dict()
    answer(saved, as_json, data)
    for each in () if as_json else tables:
        print()
        answer(each, as_json)
    export(saved, plot, csv)
    if gif:
        first = saved.results[0].table(run)
        tabrl.record_episode(first.world, first.q, gif)
