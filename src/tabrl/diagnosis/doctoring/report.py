"""A diagnosis in words: the verdict, the grades, the findings, and then where value is lost."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tabrl import views
from tabrl.diagnosis.doctoring.diagnosis import Diagnosis
from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.patient import MANY
from tabrl.words import many, number

MISTAKES_SHOWN = 5
MOST_ACTIONS_NAMED = 4
HEADINGS = ("state", "it takes", "best", "value lost", "share of regret")


def report(diagnoses: Sequence[Diagnosis]) -> RenderableType:
    parts: list[RenderableType] = []
    for diagnosis in diagnoses:
        parts += ["", *_words(diagnosis)]
        exam = diagnosis.exam
        if exam and exam.world.layout:
            parts += ["", views.to_text({map_title(diagnosis): exam.picture()})]
        if exam and (rows := _rows(exam)):
            table = Table(*HEADINGS, box=None, pad_edge=False)
            for column in table.columns[3:]:
                column.justify = "right"
            for row in rows:
                table.add_row(*map(Text, row))
            parts += ["", table]
        if exam and (rest := _rest(exam)):
            parts.append(Text(rest, "dim"))
    return Group(*parts[1:])


def notebook_report(diagnosis: Diagnosis) -> str:
    page = f"<pre>{html.escape(views.plain_text(Group(*_words(diagnosis, for_python=True)), width=100))}</pre>"
    if exam := diagnosis.exam:
        page += views.to_svg(exam.picture(), caption=map_title(diagnosis))
        if rows := _rows(exam):
            lines = [_html_row("th", HEADINGS), *(_html_row("td", row) for row in rows)]
            page += f"<table>{''.join(lines)}</table>"
        page += f"<p>{html.escape(_rest(exam))}</p>"
    return page


def map_title(diagnosis: Diagnosis) -> str:
    result, summary = diagnosis.result, diagnosis.summary
    if result and summary and summary.runs > 1:
        return f"{diagnosis.subject}, run {result.settings.first_run + (summary.typical_run or 0)} (the median)"
    return diagnosis.subject


def _words(diagnosis: Diagnosis, for_python: bool = False) -> Iterator[RenderableType]:
    yield Text(_verdict(diagnosis), "bold")
    yield from map(Text, _grades(diagnosis))
    yield from (Text(note, "dim") for note in diagnosis.world.notes)
    in_python = {trial.to_paste: trial.recipe.python for trial in diagnosis.advice if for_python}
    for finding in diagnosis.findings:
        yield ""
        yield replace(finding, command=in_python.get(finding.command or "", finding.command))


def _verdict(diagnosis: Diagnosis) -> str:
    faults = dict.fromkeys(each.code.replace("-", " ") for each in diagnosis.findings if each.severity == "fault")
    who = f"{diagnosis.subject} on {diagnosis.world.name}"
    if faults:
        return f"{who} has gone wrong: {', '.join(faults)}."
    short, runs = diagnosis.short_runs or 0, diagnosis.summary.runs if diagnosis.summary else 1
    if runs > 1 and short > MANY * runs:
        return f"{who} is unreliable: {short:,} of {runs:,} runs fall far short."
    if diagnosis.advice:
        return f"{who}: nothing is badly wrong, but it can do better."
    harmless = {"price-of-exploring", "safe-route", "loops", "other-gamma", "empty-cells"}
    clear = all(each.code in harmless for each in diagnosis.findings) and (
        diagnosis.regret == 0 or any(each.code == "safe-route" for each in diagnosis.findings)
    )
    return f"{who}: {'nothing is wrong' if clear else 'no fault was found'}."


def _grades(diagnosis: Diagnosis) -> Iterator[str]:
    summary, exam, world = diagnosis.summary, diagnosis.exam, diagnosis.world
    if summary and summary.optimal_runs is not None and summary.runs > 1:
        lead_in = " The median run has:" if exam else ""
        yield f"{summary.optimal_runs:,} of {summary.runs:,} runs end optimal.{lead_in}"
    if exam:
        capped = world.time_limit or exam.loops or not exam.world.episodic
        within = f" within {many(world.episode_cap, 'step')}" if capped else ""
        optimal = number(exam.best.start_value)
        yield f"Regret {number(exam.regret)} at γ {diagnosis.gamma:g}, where the optimal value is {optimal}."
        yield f"Score {_costly(exam.score)}{within}, where the best is {_costly(exam.best_score)}."
        yield f"Value error {number(exam.value_error)} along the best route (root mean square)."
    elif diagnosis.value_error is not None:
        yield f"Value error {number(diagnosis.value_error)} against the policy's exact values (root mean square)."
    elif diagnosis.score is not None:
        yield f"Score {number(diagnosis.score)}, sampled."


def _costly(score: float) -> str:
    return "(too costly to work out)" if np.isnan(score) else number(score)


def _rows(exam: Exam) -> list[tuple[str, ...]]:
    """The costliest mistakes among those that the policy meets."""

    def some(names: tuple[str, ...]) -> str:
        return ", ".join(names[:MOST_ACTIONS_NAMED]) + (", ..." if len(names) > MOST_ACTIONS_NAMED else "")

    return [
        (
            each.name,
            "any (all tied)" if exam.undecided[each.state] else some(each.chosen),
            some(each.best),
            number(each.loss),
            f"{each.share:.0%}",
        )
        for each in exam.mistakes[:MISTAKES_SHOWN]
        if each.share > 0
    ]


def _rest(exam: Exam) -> str:
    wrong, met = exam.losses > 0, exam.visits > 0
    more, elsewhere = max(0, int((wrong & met).sum()) - MISTAKES_SHOWN), int((wrong & ~met).sum())
    sentences = []
    if more:
        sentences.append(f"Its action is not the best in {many(more, 'more state')} on its route.")
    if elsewhere:
        sentences.append(f"Mistakes in {many(elsewhere, 'state')} off its route cost nothing.")
    return " ".join(sentences)


def _html_row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"
