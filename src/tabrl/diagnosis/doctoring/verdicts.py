"""The last word on a policy: that it falls short, or that nothing is wrong."""

from collections.abc import Sequence

from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.yardstick import SERIOUS, SLIGHT
from tabrl.diagnosis.findings import Finding, any_fault, faults_first
from tabrl.training.report import number


def concluded(
    findings: Sequence[Finding], exam: Exam, shortfall: float, strict: float, epsilon: float
) -> tuple[Finding, ...]:
    """`strict` is the shortfall against the optimum; `shortfall` also allows for exploring with `epsilon`."""
    if any_fault(findings):
        return faults_first(findings)
    if shortfall > SERIOUS:
        message = (
            f"The greedy policy gives up {number(exam.regret)} of the value at the start, "
            f"where the optimum has {number(exam.best.start_value)}. No single cause stands out."
        )
        return (Finding("falls-short", "fault", message), *findings)
    if strict > SLIGHT and shortfall < strict / 2:
        message = (
            f"The policy gives up {number(exam.regret)} when it acts greedily, but it is at or near the best for an "
            f"agent that explores with ε {epsilon:.3g}. That is what Sarsa and other on-policy learners aim at."
        )
        return (Finding("safe-route", "note", message), *findings)
    return tuple(findings)
