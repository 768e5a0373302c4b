"""A sweep's report as one HTML file."""

import base64
import io
import math
from dataclasses import astuple
from importlib import resources
from typing import Any

import jinja2
from matplotlib.figure import Figure

from tabrl.experiments import report
from tabrl.experiments.ranking import Row
from tabrl.experiments.result import Contest, Sweep
from tabrl.files import PathLike, replacing
from tabrl.training.statistics import Difference

ROWS_OPEN = 30  # the rest of a long table is folded away


def figure_png(sweep: Sweep) -> bytes:
    with io.BytesIO() as file:
        sweep.plot(Figure()).savefig(file, format="png", dpi=120)
        return file.getvalue()


def write_page(sweep: Sweep, png: bytes, path: PathLike) -> None:
    source = resources.files("tabrl.experiments").joinpath("report.html.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    settings = [row.setting for row in sweep.rows]
    algorithms = dict.fromkeys(setting.algorithm for setting in settings)
    page = template.render(
        worlds=list(dict.fromkeys(setting.place.world.name for setting in settings)),
        measure=sweep.measure,
        contests=[_section(contest) for contest in sweep.contests],
        legend=report.legend(sweep),
        rows_open=ROWS_OPEN,
        figure=base64.b64encode(png).decode(),
        toml=sweep.request.to_toml(),
        versions=sweep.versions,
        digests={setting.place.label: setting.identity["world"] for setting in settings},
        rules={algorithm.name: algorithm.source for algorithm in algorithms if not algorithm.built_in},
    )
    with replacing(path) as file:
        file.write(page.encode())


def _section(contest: Contest) -> dict[str, Any]:
    ranking = contest.ranking
    middle_half: report.Columns = {"interquartile mean": lambda row: str(row.interquartile_mean)}
    ranked = report.columns(ranking)
    against = {
        "vs #1": ranked.pop("vs #1"),
        "chance of beating #1": lambda row: _chance(row, ranking.differences.get(row)),
    }
    finalists = {"setting": lambda row: row.setting.label, **report.figure_columns(ranking.rows[0].measure)}
    return {
        "title": ranking.title,
        "answer": report.answer(contest),
        "set_up": report.set_up(ranking),
        "fresh": report.table(contest.fresh, finalists | middle_half),
        "first_fresh_run": contest.fresh[0].sample.first_run if contest.fresh else 0,
        "chances": [
            f"A run of {each.ahead} beats a run of {each.behind} with chance {_percent(*astuple(each.chance))}."
            for each in contest.differences
        ],
        "ranked": report.table(ranking.rows, ranked | middle_half | against),
        "options": {row.setting.label: _options(row) for row in ranking.rows},
        "notes": list(report.notes(ranking)),
    }


def _chance(row: Row, difference: Difference | None) -> str | None:
    if not difference:
        return None
    mean, low, high = difference.chance.mean, difference.chance.low, difference.chance.high
    return _percent(mean, low, high) if difference.ahead == row.setting.label else _percent(1 - mean, 1 - high, 1 - low)


def _percent(mean: float, low: float, high: float) -> str:
    return f"{mean:.1%}" + ("" if math.isnan(low) else f" ({100 * low:.1f} to {100 * high:.1f})")


def _options(row: Row) -> str:
    settings = row.setting.setup.settings
    return ", ".join(f"{name} {value}" for name, value in (settings.as_options() | {"seed": settings.seed}).items())
