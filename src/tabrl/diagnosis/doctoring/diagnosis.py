"""What `doctor` gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

lazy from matplotlib.figure import Figure
lazy from rich.console import RenderableType

from tabrl import views
from tabrl.diagnosis.doctoring.exam import Exam, Mistake
from tabrl.diagnosis.findings import Finding, any_fault
from tabrl.errors import unknown
from tabrl.planning import Solution
from tabrl.training import Result
from tabrl.training.summary import AgentSummary, summarise_agent
from tabrl.worlds import World
lazy from tabrl.diagnosis.doctoring.plots import plot
lazy from tabrl.diagnosis.doctoring.report import notebook_report, report
lazy from tabrl.diagnosis.doctoring.trials import Trial


class Presented:
    """The ways to show one diagnosis or several."""

    @property
    def diagnoses(self) -> Sequence[Diagnosis]:
        raise NotImplementedError

    @property
    def healthy(self) -> bool:
        """Whether no fault was found."""
        return not any(any_fault(each.findings) for each in self.diagnoses)

    def plot(self, figure: Figure | None = None) -> Figure:
        """The map of the value lost, below the learning curve if there is one."""
        return plot(self.diagnoses, figure)

    def __rich__(self) -> RenderableType:
        return report(self.diagnoses)

    def __str__(self) -> str:
        return views.plain_text(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": "<hr>".join(map(notebook_report, self.diagnoses))}


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Presented):
    """The grades are those of the table, or of a result's median run. What does not apply is None."""

    subject: str
    world: World
    gamma: float
    findings: tuple[Finding, ...]
    best: Solution | None = None
    exam: Exam | None = None
    result: Result | None = None
    advice: tuple[Trial, ...] = ()  # the changes that were tested and helped, the best first
    short_runs: int | None = None  # how many of a result's runs fall far short

    @property
    def diagnoses(self) -> Sequence[Diagnosis]:
        return [self]

    @cached_property
    def summary(self) -> AgentSummary | None:
        return summarise_agent(self.result) if self.result else None

    @property
    def regret(self) -> float | None:
        return self.exam.regret if self.exam else None

    @property
    def score(self) -> float | None:
        """The greedy policy's expected return within the time limit. With no model, it is sampled."""
        if self.summary and self.summary.sampled_score:
            return self.summary.sampled_score.mean
        return self.exam.score if self.exam else None

    @property
    def best_score(self) -> float | None:
        if self.exam:
            return self.exam.best_score
        return self.best.quick_best_score if self.best else None

    @property
    def value_error(self) -> float | None:
        """The root mean square error of the values: along the best route or, in prediction, over all states."""
        if self.summary and self.summary.error:
            return self.summary.error.mean
        return self.exam.value_error if self.exam else None

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        """The states whose greedy action loses value, the costliest first."""
        return self.exam.mistakes if self.exam else ()

    def to_dict(self) -> dict[str, Any]:
        counts = ("runs", "optimal_runs", "looping_runs")
        return {
            "subject": self.subject,
            "world": self.world.name,
            **{
                name: getattr(self, name)
                for name in ("gamma", "healthy", "regret", "score", "best_score", "value_error", "short_runs")
            },
            **({name: getattr(self.summary, name) for name in counts} if self.summary else {}),
            "findings": [finding.to_dict() for finding in self.findings],
            "advice": [trial.to_dict() for trial in self.advice],
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
        }

    def __repr__(self) -> str:
        codes = ", ".join(finding.code for finding in self.findings if finding.severity == "fault")
        return f"<Diagnosis of {self.subject.lower()} on {self.world.name}: {codes or 'no fault'}>"


class Diagnoses(Presented):
    """A diagnosis for each agent of a comparison. Index it by an agent's name or position, or loop over it."""

    def __init__(self, diagnoses: Sequence[Diagnosis]) -> None:
        self._by_agent = {each.subject: each for each in diagnoses}

    @property
    def diagnoses(self) -> Sequence[Diagnosis]:
        return list(self._by_agent.values())

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(*each.findings for each in self)

    def to_dict(self) -> dict[str, Any]:
        """The grades of the agent that did worst, everyone's findings, and each diagnosis under `agents`."""
        worst = max(self, key=lambda each: (not each.healthy, each.regret or 0))
        findings = [{**finding.to_dict(), "agent": each.subject} for each in self for finding in each.findings]
        return {**worst.to_dict(), "findings": findings, "agents": [each.to_dict() for each in self]}

    def __getitem__(self, agent: str | int) -> Diagnosis:
        if isinstance(agent, str) and agent not in self._by_agent:
            raise unknown("agent", agent, self._by_agent)
        return self._by_agent[agent] if isinstance(agent, str) else self.diagnoses[agent]

    def __iter__(self) -> Iterator[Diagnosis]:
        return iter(self.diagnoses)

    def __len__(self) -> int:
        return len(self._by_agent)

    def __repr__(self) -> str:
        return f"<Diagnoses of {', '.join(self._by_agent)}>"
