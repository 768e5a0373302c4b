"""A result under examination: how far each of its runs falls short, and its typical run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.occupancy import occupancy
from tabrl.diagnosis.doctoring.yardstick import SERIOUS, SLIGHT, USUAL_EPSILON, Yardstick
from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.training import Result
from tabrl.training.grading import true_values
from tabrl.training.summary import AgentSummary, last_epsilon, summarise_agent
from tabrl.worlds import model_of

MANY = 0.25  # of the runs


@dataclass(frozen=True, eq=False)
class Patient:
    result: Result
    world: MDP
    target_epsilon: float  # the exploration that the learner allows for

    @classmethod
    def of(cls, result: Result, world: MDP) -> Patient:
        # A learner keeps its caution after ε has decayed.
        return cls(result, world, max(last_epsilon(result), USUAL_EPSILON))

    def varied(self, result: Result) -> Patient:
        """Another result held to the same target, so that exploring more cannot lower the bar."""
        return Patient(result, model_of(result.world), self.target_epsilon)

    @property
    def predicts(self) -> bool:
        return self.result.setup.about.predicts

    @cached_property
    def summary(self) -> AgentSummary:
        return summarise_agent(self.result)

    @cached_property
    def yardstick(self) -> Yardstick:
        return Yardstick(self.result.grades.best)

    @cached_property
    def shortfalls(self) -> Floats:
        """(runs,), from 0 to 1."""
        if self.predicts:
            return self._errors_left()
        result, strict = self.result, self.strict_shortfalls
        if result.setup.about.on_policy:
            return self.yardstick.allowing_for(self.target_epsilon, result.q, result.grades, strict)
        # Other learners aim at the optimum. A safe route is worth improving on, but it is no fault in them either.
        serious = np.where(strict > SERIOUS, strict, 0.0)
        lenient = self.yardstick.allowing_for(self.target_epsilon, result.q, result.grades, serious)
        return np.minimum(strict, np.maximum(lenient, SERIOUS))

    @cached_property
    def strict_shortfalls(self) -> Floats:
        """Against the optimum, with no allowance for exploring."""
        return self.yardstick.shortfalls(self.result.q, self.result.grades)

    @cached_property
    def typical(self) -> int | None:
        """The median run, among those that did not diverge."""
        return self.summary.typical_run

    @cached_property
    def exam(self) -> Exam | None:
        return None if self.predicts or self.typical is None else self.exam_of(self.typical)

    @property
    def short_runs(self) -> int:
        return int(np.count_nonzero(self.shortfalls > SERIOUS))

    @property
    def falls_short(self) -> bool:
        """Whether most runs fall seriously short. A few can in any sound experiment."""
        return self.short_runs > len(self.shortfalls) / 2

    @property
    def troubled(self) -> bool:
        return troubled(self.shortfalls)

    def exam_of(self, run: int) -> Exam:
        result = self.result
        q = np.where(self.world.legal, result.q[run], -np.inf)
        return Exam(q, result.grades.best, float(result.regret[run]), bool(result.loops[run]))

    def _errors_left(self) -> Floats:
        """The share of the first squared error that is left, over the states that the policy comes to."""
        result, setup = self.result, self.result.setup
        weights, truth = occupancy(self.world, setup.tables["policy"], 1.0), true_values(setup, self.world)
        on = (weights > 0) & np.isfinite(truth)
        with np.errstate(all="ignore"):
            first = max(weights[on] @ (truth - start)[on] ** 2 for start in (0, setup.first_q[:, 0]))
            left = (result.values[:, on] - truth[on]) ** 2 @ weights[on]
            shares = left / (first or np.inf)
        return np.where(result.diverged, 1.0, shares.clip(0, 1))


def troubled(shortfalls: Floats) -> bool:
    """Whether there is enough to gain to look for causes."""
    return bool(np.mean(shortfalls > SLIGHT) > MANY)
