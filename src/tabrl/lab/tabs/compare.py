"""The Compare tab: many runs of several agents."""

from itertools import cycle

from nicegui import ui

from tabrl.diagnosis.findings import Finding
from tabrl.lab.charts import Plot
from tabrl.lab.desk import Desk
from tabrl.lab.state.comparing import Outcome, Verdict
from tabrl.lab.state.limits import MOST_AGENTS
from tabrl.lab.state.pace import Pace
from tabrl.lab.tabs.base import Draw, Tab
from tabrl.lab.widgets import Board, Figures, box, named
from tabrl.views.colours import SERIES


class CompareTab(Tab):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        with box("stack grow"):
            self._caption = named(ui.label().classes("caption"), "caption")
            with box("charts"):
                with box("card stack"):
                    self._returns = Plot("compared returns")
                with box("card stack") as self._shortfall_card:
                    self._shortfall = Plot("regret")
            with box("verdicts"):
                self._cards = [Card(place, colour) for place, colour in zip(range(MOST_AGENTS), cycle(SERIES))]

    def prepare(self) -> Draw:
        def report(pace: Pace) -> None:
            self.desk.pace = pace

        outcome = self.desk.comparer.outcome(self.desk.session, self.desk.worker.outdated, report)
        self.figure = self.result = outcome.comparison
        return lambda: self._draw(outcome)

    def _draw(self, outcome: Outcome) -> None:
        first = outcome.comparison[0]
        self._caption.text = outcome.caption
        self._returns.show(outcome.returns, "Return while learning", "episode")
        self._shortfall_card.visible = outcome.shortfall is not None
        if outcome.shortfall:
            self._shortfall.show(outcome.shortfall, outcome.shortfall_title, first.settings.unit[:-1])
        for place, card in enumerate(self._cards):
            card.visible = place < len(outcome.verdicts)
            if card.visible:
                card.show(outcome.verdicts[place])


class Card(ui.element):
    """One agent's grades, policy and findings."""

    def __init__(self, place: int, colour: str) -> None:
        super().__init__()
        with named(self.classes("card stack verdict").style(f"--series: {colour}"), f"verdict {place}"):
            with box("bar"):
                self._title = ui.label().classes("heading agent")
                self._figures = Figures()
            with box("grow details"):
                self._board = Board(f"policy {place}", "The greedy policy of the median run", tight=True)
                self._findings = box("scrolls findings", "findings").props("tabindex=0")
        self.visible = False

    def show(self, verdict: Verdict) -> None:
        self._title.text = verdict.label
        self._figures.show(verdict.figures)
        self._board.show(verdict.picture)
        with self._findings.clear():
            for finding in verdict.findings:
                _write(finding)
            if not verdict.findings:
                ui.label("The doctor finds nothing wrong.").classes("faint")


def _write(finding: Finding) -> None:
    with box("finding"):
        ui.label(finding.severity).classes("badge").props["data-how"] = finding.severity
        ui.label(finding.message).classes("said")
        ui.label(" ".join([*finding.evidence, finding.fix or ""])).classes("faint")
