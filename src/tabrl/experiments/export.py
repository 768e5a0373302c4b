"""A sweep's runs as tidy CSV."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tabrl.experiments.ranking import Row
from tabrl.experiments.work import RUN
from tabrl.files import PathLike, csv_line, replacing

BLOCK = 10_000  # runs that are turned into text at a time
WITH_REGRET = ("regret", "optimal", "loops")


def write_runs(rows: Sequence[Row], path: PathLike) -> None:
    """A row for each run: its setting, its number, and its figures. A cell that does not apply is empty."""
    options = list(dict.fromkeys(*row.setting.parameters for row in rows))
    of_worlds = list(dict.fromkeys(*row.setting.place.parameters for row in rows))
    fields = [name for name in RUN.names or () if any(_applies(row, name) for row in rows)]
    taken = {"world", "agent", "seed", "run", *fields}
    titles = [f"world_{name}" if name in {*taken, *options} else name for name in of_worlds]
    titles += [f"{name}_option" if name in taken else name for name in options]
    with replacing(path) as file:
        file.write(csv_line(["world", "agent", *titles, "seed", "run", *fields]).encode() + b"\r\n")
        for row in rows:
            setting, records = row.setting, row.sample.records
            values = [*map(setting.place.parameters.get, of_worlds), *map(setting.parameters.get, options)]
            opening = csv_line([setting.place.world.name, setting.agent, *values, setting.setup.settings.seed])
            for begin in range(0, row.runs, BLOCK):
                block, first = records[begin : begin + BLOCK], row.sample.first_run + begin
                columns = [_cells(block[name]) if _applies(row, name) else [""] * len(block) for name in fields]
                lines = (
                    f"{opening},{run},{','.join(c)}\r\n" for run, c in enumerate(zip(*columns, strict=True), first)
                )
                file.write("".join(lines).encode())


def _applies(row: Row, field: str) -> bool:
    setup = row.setting.setup
    if row.sample.problem:
        return False
    if field == "steps_to_optimal":
        return row.has_regret and bool(setup.settings.grade_every)
    if field in ("error", "score"):
        return not row.has_regret and setup.about.predicts == (field == "error")
    return row.has_regret or field not in WITH_REGRET


def _cells(column: Any) -> list[str]:
    """Numbers in full, 1 or 0 for yes or no, and nothing for NaN."""
    cells = map(str, (column.view(np.uint8) if column.dtype == bool else column).tolist())
    return ["" if cell == "nan" else cell for cell in cells]
