"""The last word on a policy that no cause accounts for."""

from collections.abc import Iterator

from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.yardstick import SLIGHT
from tabrl.diagnosis.findings import Finding
from tabrl.words import number


def unexplained(exam: Exam | None) -> Finding:
    """A predictor has no exam."""
    message = "Most runs have not even halved their error."
    if exam:
        optimal = number(exam.best.start_value)
        message = (
            f"The greedy policy gives up {number(exam.regret)} at the start, where the optimal value is {optimal}."
        )
    return Finding("falls-short", "fault", f"{message} No single cause stands out.")


def safe_route(exam: Exam, shortfall: float, strict: float, epsilon: float) -> Iterator[Finding]:
    """`strict` is the shortfall against the optimum; `shortfall` also allows for exploring with `epsilon`."""
    if strict > SLIGHT and shortfall < strict / 2:
        message = (
            f"The policy gives up {number(exam.regret)} when it acts greedily, but it is at or near the best for an "
            f"agent that explores with ε {epsilon:.3g}. That is what Sarsa and other on-policy learners aim at."
        )
        yield Finding("safe-route", "note", message)
