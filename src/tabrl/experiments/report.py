"""A sweep in words and tables, for the terminal and the page: the answer first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tabrl.experiments.plan import written
from tabrl.experiments.ranking import Ranking, Row, best_of_each
from tabrl.experiments.result import Contest, Sweep
from tabrl.training.report import verdicts
from tabrl.training.statistics import Difference
from tabrl.words import many, number

Columns = dict[str, Callable[[Row], str | None]]  # by title; None where it does not apply

ROWS_SHOWN = 12  # on the terminal, shared among the worlds; each agent's best is shown besides
FEWEST_ROWS = 3
MOST_NOTES = 4


def report(sweep: Sweep) -> RenderableType:
    parts: list[RenderableType] = []
    most = max(FEWEST_ROWS, ROWS_SHOWN // len(sweep.contests))
    for contest in sweep.contests:
        ranking = contest.ranking
        rows = list(dict.fromkeys([*ranking.rows[:most], *best_of_each(ranking.rows).values()]))
        headline, *rest = answer(contest)
        parts += [Text(headline, "bold"), *map(Text, rest), Text(set_up(ranking), "dim"), ""]
        parts.append(_rich_table(*table(rows, columns(ranking))))
        if hidden := len(ranking.rows) - len(rows):
            parts.append(Text(f"... and {many(hidden, 'more setting')}", "dim"))
        told = list(notes(ranking))
        parts += [
            *map(Text, told[:MOST_NOTES]),
            *[Text(f"... and {len(told) - MOST_NOTES:,} more")] * (len(told) > MOST_NOTES),
            "",
        ]
    return Group(*parts, Text(legend(sweep), "dim"))


def answer(contest: Contest) -> list[str]:
    """The winner with its figure on fresh seeds, and whether its lead held there."""
    title = contest.ranking.title
    if not contest.fresh:
        return [f"No setting could be trained on {title}."]
    winner = contest.fresh[0]
    measure, runs = winner.measure, many(winner.runs, "fresh run")
    if all(row.failed == row.runs for row in contest.ranking.rows):
        return [f"No winner on {title}: every run of every setting {measure.failure}."]
    unsure = sum(not difference.real for difference in contest.ranking.differences.values())
    doubt = f" ({many(unsure, 'other')} could be as good)" if unsure else ""
    failures = f" {winner.failed:,} of them {measure.failure}." if winner.failed else ""
    figure = f"{measure.title} {winner.mean}" if winner.failed < winner.runs else f"no {measure.title}"
    return [
        f"Best on {title}: {winner.setting.label}{doubt}",
        f"Tried again, in {runs}: {figure}.{failures}",
        *verdicts(contest.differences),
    ]


def set_up(ranking: Ranking) -> str:
    """The size of the sweep, and the options that all its settings share."""
    settings = [row.setting.setup.settings for row in ranking.rows]
    options = [each.as_options() | {"seed": each.seed} for each in settings]
    shared = {name: v for name, v in options[0].items() if all(each.get(name) == v for each in options)}
    size = many(len(settings), "setting")
    if "runs" in shared:
        size += f" x {many(shared.pop('runs'), 'run')}"
    if (unit := settings[0].unit) in shared:
        size += f" x {many(shared.pop(unit), unit[:-1])}"
    return "; ".join(filter(None, [size, ", ".join(f"{name} {written(value)}" for name, value in shared.items())]))


def columns(ranking: Ranking) -> Columns:
    places = {row: str(place) for place, row in enumerate(ranking.rows, 1)}
    options = dict.fromkeys(name for row in ranking.rows for name in row.setting.parameters)

    def option(name: str) -> Callable[[Row], str | None]:
        return lambda row: written(row.setting.parameters[name], digits=6) if name in row.setting.parameters else None

    return {
        "#": places.get,
        "agent": lambda row: row.setting.agent,
        **{f" {name}": option(name) for name in options},  # the space keeps it apart from a column of that name
        **figure_columns(ranking.rows),
        "vs #1": lambda row: _against(row, ranking.differences.get(row)),
    }


def figure_columns(rows: Sequence[Row]) -> Columns:
    failures = any(row.failed for row in rows)
    return {
        rows[0].measure.title: lambda row: str(row.mean),
        "failed": lambda row: f"{row.failed:,}" if failures else None,
        "optimal": lambda row: f"{row.count('optimal'):,}" if row.has_regret else None,
        "looping": lambda row: f"{row.count('loops'):,}" if row.has_regret else None,
    }


def table(rows: Sequence[Row], wanted: Columns) -> tuple[list[str], list[list[str]]]:
    """The titles and the lines of cells, without the columns that apply to no row."""
    cells = {title: [cell(row) for row in rows] for title, cell in wanted.items()}
    kept = {title: [each or "" for each in column] for title, column in cells.items() if any(column)}
    return [title.strip() for title in kept], [list(line) for line in zip(*kept.values(), strict=True)]


def notes(ranking: Ranking) -> Iterator[str]:
    for row in ranking.rows:
        if row.sample.problem:
            yield f"{row.setting.label} could not be trained. {row.sample.problem}"
    for row in ranking.rows:
        if diverged := row.count("diverged"):
            yield f"{row.setting.label} diverged in {diverged:,} of {many(row.runs, 'run')}."
    cut = [row.count("cut_episodes") > 0 for row in ranking.rows]
    if (world := ranking.rows[0].setting.setup.world).episodic and any(cut):
        limit = f"{'time limit' if world.time_limit else 'cap'} of {number(world.episode_cap)} steps"
        yield f"In {many(sum(cut), 'setting')}, some episodes were cut at the {limit}."
    for agent, row in best_of_each(ranking.rows).items():
        if row.setting.algorithm.exploring_starts:
            yield f"{agent} starts anywhere while training, so its online return is not the start's."
    yield from world.notes


def legend(sweep: Sweep) -> str:
    words = ["± is a 95% interval."]
    if any(contest.ranking.differences for contest in sweep.contests):
        words.append('"worse" is a real gap; "unsure" could be noise.')
    rows = [*sweep.rows, *(row for contest in sweep.contests for row in contest.fresh)]
    if any(row.mean.lopsided for row in rows):
        words.append("A range in brackets means that a few extreme runs sway the mean: add runs.")
    if any(row.failed for row in rows):
        words.append(f"A failed run {sweep.measure.failure}. Fewer failures rank first; a mean is of the other runs.")
    return " ".join(words)


def _against(row: Row, difference: Difference | None) -> str | None:
    if difference is None:
        return None
    return "worse" if difference.real and difference.behind == row.setting.label else "unsure"


def _rich_table(titles: Sequence[str], lines: Sequence[Sequence[str]]) -> Table:
    shown = Table(box=None, pad_edge=False)
    for title in titles:
        shown.add_column(Text(title), justify="left" if title == "agent" else "right", overflow="fold")
    for line in lines:
        shown.add_row(*map(Text, line))
    return shown
