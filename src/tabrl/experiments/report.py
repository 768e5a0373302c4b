"""A sweep in words and tables, for the terminal and the page: the answer first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from tabrl.experiments.plan import written
from tabrl.experiments.ranking import Ranking, Row, best_of_each
from tabrl.experiments.result import Contest, Sweep
from tabrl.training.report import verdicts
from tabrl.training.settings import shared_options
from tabrl.training.statistics import Difference, Measure
from tabrl.words import many, number

type Columns = dict[str, Callable[[Row], str | None]]  # by title; None where it does not apply

ROWS_SHOWN = 12  # on the terminal, shared among the worlds; each agent's best is shown besides
FEWEST_ROWS = 3
MOST_NOTES = 4
LONG_NAME = 24  # an agent's name is broken over lines only if it is longer


def report(sweep: Sweep) -> RenderableType:
    parts: list[RenderableType] = []
    most = max(FEWEST_ROWS, ROWS_SHOWN // len(sweep.contests))
    for contest in sweep.contests:
        ranking = contest.ranking
        rows = list(dict.fromkeys([*ranking.rows[:most], *best_of_each(ranking.rows).values()]))
        headline, *rest = answer(contest)
        parts += [Text(headline, "bold"), *map(Text, rest), Text(set_up(ranking), "dim"), ""]
        parts.append(_Fitted(*table(rows, columns(ranking))))
        if hidden := len(ranking.rows) - len(rows):
            parts.append(Text(f"... and {many(hidden, 'more setting')}", "dim"))
        told = list(notes(ranking))
        if len(told) > MOST_NOTES:
            told[MOST_NOTES:] = [f"... and {many(len(told) - MOST_NOTES, 'more note')}"]
        parts += [*map(Text, told), ""]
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
    headline = f"Best on {title}: {winner.setting.label}{doubt}"
    if winner.sample.problem:
        return [headline, f"Tried again, in {runs}, it could not be trained. {winner.sample.problem}"]
    failures = f" {winner.failed:,} of them {measure.failure}." if winner.failed else ""
    figure = f"{measure.title} {winner.mean}" if winner.failed < winner.runs else f"no {measure.title}"
    return [headline, f"Tried again, in {runs}: {figure}.{failures}", *verdicts(contest.differences)]


def set_up(ranking: Ranking) -> str:
    """The size of the sweep, and the options that all its settings share."""
    settings = [row.setting.setup.settings for row in ranking.rows]
    shared = shared_options(settings)
    size = many(len(settings), "setting")
    if "runs" in shared:
        size += f" x {many(shared.pop('runs'), 'run')}"
    if (unit := settings[0].unit) in shared:
        size += f" x {many(shared.pop(unit), unit[:-1])}"
    return "; ".join(filter(None, [size, ", ".join(f"{name} {written(value)}" for name, value in shared.items())]))


def columns(ranking: Ranking) -> Columns:
    places = {row: str(place) for place, row in enumerate(ranking.rows, 1)}
    options = dict.fromkeys(*row.setting.parameters for row in ranking.rows)

    def option(name: str) -> Callable[[Row], str | None]:
        return lambda row: written(row.setting.parameters[name], digits=6) if name in row.setting.parameters else None

    return {
        "#": places.get,
        "agent": lambda row: row.setting.agent,
        **{f" {name}": option(name) for name in options},  # the space keeps it apart from a column of that name
        **figure_columns(ranking.rows[0].measure),
        "vs #1": lambda row: _against(row, ranking.differences.get(row)),
    }


def figure_columns(measure: Measure) -> Columns:
    def graded(flag: str) -> Callable[[Row], str | None]:
        return lambda row: f"{row.count(flag):,}" if row.has_regret and not row.sample.problem else None

    return {
        measure.title: lambda row: str(row.mean),
        "failed": lambda row: f"{row.failed:,}" if row.failed else None,
        "optimal": graded("optimal"),
        "looping": graded("loops"),
    }


def table(rows: Sequence[Row], wanted: Columns) -> tuple[list[str], list[list[str]]]:
    """The titles and the lines of cells, without the columns that apply to no row."""
    cells = {title: [cell(row) for row in rows] for title, cell in wanted.items()}
    kept = {title: [each or "" for each in column] for title, column in cells.items() if any(column)}
    return [title.strip() for title in kept], [list(line) for line in zip(*kept.values(), strict=True)]


def notes(ranking: Ranking) -> Iterator[str]:
    by_problem: dict[str, list[str]] = {}
    for row in ranking.rows:
        if row.sample.problem:
            by_problem.setdefault(row.sample.problem, []).append(row.setting.label)
    for problem, (first, *others) in by_problem.items():
        yield f"{first}{' and ' + many(len(others), 'other') if others else ''} could not be trained. {problem}"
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
    """How to read the tables, as far as they need it."""
    words = ["± is a 95% interval."]
    rows = [*sweep.rows, *(row for contest in sweep.contests for row in contest.fresh)]
    if any(row.mean.lopsided for row in rows):
        words.append("So is a range in brackets, for a mean that a few extreme runs sway.")
    if any(contest.ranking.differences for contest in sweep.contests):
        words.append('"worse" is a real gap; "unsure" could be noise.')
    if any(row.failed for row in rows):
        words.append(f"A failed run {sweep.measure.failure}. Fewer failures rank first; a mean is of the other runs.")
    return " ".join(words)


def _against(row: Row, difference: Difference | None) -> str | None:
    if difference is None:
        return None
    return "worse" if difference.real and difference.behind == row.setting.label else "unsure"


@dataclass(frozen=True)
class _Fitted:
    """A table that closes up on a narrow terminal, before Rich would have to break its names and numbers."""

    titles: list[str]
    lines: list[list[str]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        widths = [max(map(cell_len, column)) for column in zip(self.titles, *self.lines, strict=True)]
        gaps = len(widths) - 1
        gap = 2 if sum(widths) + 2 * gaps <= options.max_width else 1
        before_range = " (" if sum(widths) + gaps <= options.max_width else "\n("
        shown = Table(box=None, pad_edge=False, padding=(0, gap, 0, 0))
        for title, width in zip(self.titles, widths, strict=True):
            name = title == "agent"
            shown.add_column(Text(title), justify="left" if name else "right", overflow="fold")
            shown.columns[-1].no_wrap = name and width <= LONG_NAME
        for line in self.lines:
            shown.add_row(*(Text(cell.replace(" (", before_range)) for cell in line))
        yield shown
