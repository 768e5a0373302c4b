"""Training the agents of the Compare tab, and what it shows of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

import numpy as np

from tabrl import views
from tabrl.diagnosis import Finding, doctor
from tabrl.lab.state import limits, offered
from tabrl.lab.state.limits import check_runs
from tabrl.lab.state.pace import Pace
from tabrl.lab.state.session import Session
from tabrl.training import Comparison, Interrupted, Result, compare, plots, report
from tabrl.training.summary import AgentSummary
from tabrl.words import many, number

CHECKPOINTS, FEW_CHECKPOINTS = 10, 4
MANY_OUTCOMES = 200_000  # in such a world, grading the runs takes longer than training them


@dataclass(frozen=True)
class Verdict:
    """How one agent did."""

    label: str
    figures: dict[str, str]
    picture: views.Picture | None  # of its median run
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Outcome:
    comparison: Comparison
    caption: str
    verdicts: list[Verdict]
    returns: views.Chart
    shortfall: views.Chart | None  # regret or, in prediction, error; a loaded result may have none
    shortfall_title: str
    file: str | None = None  # that it was loaded from


class Comparer:
    """It keeps the latest outcome, trained or loaded, for as long as the choices behind it stand."""

    def __init__(self) -> None:
        self._kept: tuple[object, Outcome] | None = None

    def outcome(self, session: Session, stop: Event, progress: Callable[[Pace], None]) -> Outcome:
        if not self._kept or self._kept[0] != _job(session):
            self._kept = _job(session), outcome_of(train(session, stop, progress))
        return self._kept[1]

    def loaded_file(self, session: Session) -> str | None:
        return self._kept[1].file if self._kept and self._kept[0] == _job(session) else None

    def load(self, session: Session, name: str, comparison: Comparison) -> None:
        outcome = outcome_of(comparison)
        caption = f"Loaded from {name}; change a setting to train again. {outcome.caption}"
        self._kept = _job(session), replace(outcome, caption=caption, file=name)
        session.choose(tab="compare")


def _job(session: Session) -> object:
    return session.world, session.choices.agents, options_to_compare(session)


def options_to_compare(session: Session) -> dict[str, Any]:
    agents = session.choices.agents
    checkpoints = CHECKPOINTS if len(session.world.probability) < MANY_OUTCOMES else FEW_CHECKPOINTS
    every = max(1, session.settings[agents[0]].budget // checkpoints)
    return session.choices.options_for(*agents) | {"grade_every": every}


def train(session: Session, stop: Event, progress: Callable[[Pace], None]) -> Comparison:
    """Raises Interrupted once `stop` is set."""
    agents = session.choices.agents
    settings = session.settings[agents[0]]
    runs, tables, pace = settings.runs, len(agents) * settings.runs, Pace(len(agents))

    def note(fraction: float) -> None:
        pace.note(fraction)
        progress(pace)
        if pace.seconds > limits.MOST_SECONDS:
            stop.set()

    check_runs("Agents times runs times episodes", tables * settings.budget, limits.MOST_EPISODES, runs)
    check_runs("Agents times runs times table size", tables * session.world.legal.size, limits.MOST_ENTRIES, runs)
    algorithms = list(map(offered.agent_named, agents))
    try:
        return compare(session.world, algorithms, stop=stop, progress=note, **options_to_compare(session))
    except Interrupted:
        # A forecast is rough, so the advice leaves room to spare.
        check_runs("The seconds that training would take", pace.seconds, limits.MOST_SECONDS, runs // 2)
        raise


def outcome_of(comparison: Comparison) -> Outcome:
    summary = comparison.summary
    returns = views.chart(**plots.return_curves(comparison.results, summary), points=limits.MOST_POINTS)
    verdicts = list(map(_verdict, comparison, summary.agents, strict=True))
    return Outcome(comparison, _caption(comparison, returns), verdicts, returns, *_shortfall(comparison))


def _shortfall(comparison: Comparison) -> tuple[views.Chart | None, str]:
    if not all(result.settings.grade_every for result in comparison):
        return None, ""
    graded = plots.graded_curves(comparison.results)
    curves = graded["curves"]
    title = "RMS error" if comparison[0].setup.about.predicts else "Regret of the greedy policy"
    if any(np.isinf(curve).any() for curve in curves.values()):  # at γ = 1, one run that loops makes the mean infinite
        curves, title = {label: 1.0 * (curve != 0) for label, curve in curves.items()}, "Share of runs with regret"
    return views.chart(
        curves, references=graded["references"], x=graded["x"], window=1, whole=True, points=limits.MOST_POINTS
    ), title


def _caption(comparison: Comparison, returns: views.Chart) -> str:
    settings = comparison[0].settings
    size = f"{comparison[0].world.name}: {many(settings.runs, 'run')} of {many(settings.budget, settings.unit[:-1])}."
    smoothing = f" Returns are averaged over {returns.window:,} episodes." * (returns.window > 1)
    return f"{size} Bands, ± and brackets are 95% intervals; each map is of the median run.{smoothing}"


def _verdict(result: Result, agent: AgentSummary) -> Verdict:
    figures = {"online return": str(agent.online_return)}
    if agent.error:
        figures["RMS error"] = str(agent.error)
    else:
        figures |= {
            "optimal runs": f"{agent.optimal_runs:,}/{agent.runs:,}",
            "looping runs": f"{agent.looping_runs:,}",
            "median regret": number(agent.median_regret),
        }
    findings = doctor(result, seconds=0, progress=False).findings  # with no seconds, it trains nothing
    return Verdict(result.label, figures, _picture(result, agent.typical_run), findings)


def _picture(result: Result, run: int | None) -> views.Picture | None:
    if run is None:
        return None
    picture = report.picture_of(result, run)
    return picture if result.setup.about.predicts else picture.policy_only()
