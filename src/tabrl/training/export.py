"""Curves as CSV."""

import csv
import io
from collections.abc import Sequence
from itertools import count, repeat

from tabrl.files import PathLike, as_text_cell, replacing
from tabrl.training.result import Result


def write_curves(results: Sequence[Result], path: PathLike) -> None:
    """Runs are numbered from 0 and episodes from 1. Where runs were graded along the way, those rows have the grade."""
    graded = any(result.settings.grade_every for result in results)
    grade = "error" if results[0].setup.about.predicts else "regret"
    with replacing(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", newline="")
        rows = csv.writer(text)
        rows.writerow(["agent", "run", "episode", "return", "length", *[grade] * graded])
        for result in results:
            for run, played in enumerate(result.episodes):
                curve = result.arrays["curves"][run, :played]
                columns = [
                    curve["total"].tolist(),
                    curve["length"].tolist(),
                    *([_grades(result, run)] if graded else []),
                ]
                label, number = repeat(as_text_cell(result.label)), repeat(result.settings.first_run + run)
                rows.writerows(zip(label, number, count(1), *columns, strict=False))
        text.detach()


def _grades(result: Result, run: int) -> list[float | None]:
    """Each checkpoint's grade, beside the episode that it ended or fell in."""
    ends = result.arrays["curves"]["length"][run, : result.episodes[run]].cumsum()
    taken = result.arrays["checkpoints"][run, : len(result.checkpoints)]
    by_episode = dict(zip(ends.searchsorted(taken["steps"]).tolist(), taken["shortfall"].tolist(), strict=True))
    return [by_episode.get(episode) for episode in range(len(ends))]
