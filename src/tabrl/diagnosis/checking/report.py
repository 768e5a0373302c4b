"""What `check` found in one program."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rich.console import Group, RenderableType
from rich.text import Text

from tabrl.diagnosis.checking.mistakes.limits import UNVERIFIED
from tabrl.diagnosis.checking.standing import RUNS, Standing
from tabrl.diagnosis.findings import Finding, any_fault
from tabrl.words import many, number
lazy from tabrl.views import plain_text

type Verdict = Literal["correct", "faulty", "unverified"]
STYLES: dict[Verdict, str] = {"correct": "bold green", "faulty": "bold red", "unverified": "bold yellow"}


@dataclass(frozen=True)
class Learner:
    """One way of learning in the program. Runs that differ only by chance are counted together."""

    table: str
    line: int
    rule: str | None
    alpha: float | None  # None unless it is constant
    alpha_schedule: str | None
    gamma: float | None
    matched: int
    updates: int
    episodes: int
    runs: int = 1
    standing: Standing | None = None  # of the last of them

    @property
    def method(self) -> str:
        return f"{self.rule}, α {self.alpha_schedule}, γ {self.gamma:.6g}" if self.rule else "Rule not identified"


@dataclass(frozen=True)
class Check:
    file: str
    learners: tuple[Learner, ...]
    findings: tuple[Finding, ...]
    test_episodes: int = 0  # those with no updates
    runs_passed_over: int = 0
    imported: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        if any_fault(self.findings):
            return "faulty"
        identified = self.learners and all(learner.rule for learner in self.learners)
        return "correct" if identified and UNVERIFIED.isdisjoint(each.code for each in self.findings) else "unverified"

    @property
    def main(self) -> Learner | None:
        """The learner that `rule`, `alpha` and `gamma` speak of: the first that was identified."""
        return min(self.learners, key=lambda learner: learner.rule is None, default=None)

    @property
    def rule(self) -> str | None:
        return self.main.rule if self.main else None

    @property
    def alpha(self) -> float | None:
        return self.main.alpha if self.main else None

    @property
    def gamma(self) -> float | None:
        return self.main.gamma if self.main else None

    def codes(self, severity: str) -> list[str]:
        return list(dict.fromkeys(finding.code for finding in self.findings if finding.severity == severity))

    def to_dict(self) -> dict[str, Any]:
        names = ("file", "verdict", "rule", "alpha", "gamma", "test_episodes", "runs_passed_over")
        return {name: getattr(self, name) for name in names} | {
            "findings": [finding.to_dict() for finding in self.findings],
            "learners": [asdict(learner) for learner in self.learners],
        }

    def __rich__(self) -> Group:
        parts: list[RenderableType] = [Text(f"{self.file}: {self._headline()}", STYLES[self.verdict])]
        for learner in self.learners:
            parts += [Text(line) for line in self._about(learner)]
        if self.test_episodes and self.learners:
            parts.append(Text(f"{many(self.test_episodes, 'episode')} made no updates, as in a test."))
        if self.runs_passed_over:
            parts.append(Text(f"{many(self.runs_passed_over, 'more run')} of the same lines went unchecked."))
        for finding in self.findings:
            parts += [Text(), finding]
        return Group(*parts)

    def __str__(self) -> str:
        return plain_text(self)

    def _headline(self) -> str:
        if self.verdict == "faulty":
            return f"{many(len(self.codes('fault')), 'fault')} ({', '.join(self.codes('fault'))})."
        return "no fault found." if self.verdict == "correct" else "could not be shown to be correct."

    def _about(self, learner: Learner) -> list[str]:
        matches = f": {learner.matched:,} of {learner.updates:,} updates match" if learner.rule else ""
        runs = f"{learner.runs} runs of " if learner.runs > 1 else ""
        lines = [
            "",
            f"{learner.method}{matches}.",
            f"Table {learner.table}, updated at line {learner.line}, in {runs}{many(learner.episodes, 'episode')}.",
        ]
        return [*lines, *_placed(learner.standing, self.verdict)] if learner.standing else lines


def _placed(standing: Standing, verdict: Verdict) -> list[str]:
    if math.isnan(standing.regret):
        grade = "The final table holds values that are not finite."
    else:
        shortfall = "can loop forever" if standing.loops else f"has regret {number(standing.regret, 3)}"
        grade = f"The final policy {'is optimal' if standing.optimal else shortfall} in {standing.world}."
    if not math.isnan(standing.score + standing.best_score):
        grade += f" It scores {number(standing.score)}, and the best possible is {number(standing.best_score)}."
    if standing.runs_no_better is None:
        return [grade, "Its settings could not all be copied, so it was not compared with correct runs."]
    others = f"Of {RUNS} correct runs with the same settings, {standing.optimal_runs} end optimal"
    if standing.optimal:
        return [grade, f"{others}."]
    faulty = verdict == "faulty"
    if standing.runs_no_better == 0:
        cause = "a bug, not bad luck" if faulty else "rare bad luck, or a difference such as how it breaks ties"
        return [grade, f"{others}, and all do better. This is outside their range: {cause}."]
    cause = "the result alone would not show a bug" if faulty else "it is down to luck and the settings"
    return [grade, f"{others}, and {standing.runs_no_better} do no better. This is within their range, so {cause}."]
