"""The figures that a report gives, as plain data."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.planning import evaluate, quick_scores, solve
from tabrl.training import statistics
from tabrl.training.result import Result
from tabrl.training.statistics import Difference, Interval


@dataclass(frozen=True, kw_only=True)
class AgentSummary:
    """It covers the runs that have begun: all, unless training was interrupted. What does not apply is None."""

    agent: str
    runs: int
    online_return: Interval
    interquartile_return: Interval  # the mean of the middle half of the online returns
    diverged_runs: int
    typical_run: int | None  # the median one, counted from the result's first
    finished: bool
    episodes: float  # for each run, on average, as are the next three
    steps: float
    cut_episodes: float
    hazards: float | None
    settings: dict[str, Any]
    optimal_runs: int | None = None
    looping_runs: int | None = None
    median_regret: float | None = None
    score: Interval | None = None  # in a world with a time limit, if it is quick to find
    error: Interval | None = None  # in prediction
    sampled_score: Interval | None = None  # with no model


@dataclass(frozen=True)
class Exploring:
    """The best ε-greedy policy: what on-policy learners aim at."""

    epsilon: float
    value: float
    score: float


@dataclass(frozen=True)
class Summary:
    world: str
    gamma: float  # the first agent's, which the optimal value is for
    agents: list[AgentSummary]
    notes: list[str]
    optimal_value: float | None = None
    best_score: float | None = None
    best_epsilon_greedy: list[Exploring] = field(default_factory=list)
    policy_value: float | None = None  # in prediction, the exact value at the start
    differences: list[Difference] = field(default_factory=list)  # by each measure, the leader against the others

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def summarise(results: Sequence[Result]) -> Summary:
    first = results[0]
    world, gamma = first.world, first.settings.gamma
    refusals = [_why_no_optimum(result) for result in results]
    notes = [*world.notes, *(f"Runs are not graded. {reason}" for reason in dict.fromkeys(refusals) if reason)]
    exact: dict[str, Any] = {}
    if isinstance(world, MDP) and first.setup.about.predicts:
        exact["policy_value"] = evaluate(world, first.setup.tables["policy"], gamma).start_value
    elif isinstance(world, MDP) and not refusals[0]:
        best = first.grades.best
        epsilons = sorted({epsilon for epsilon in map(last_epsilon, results) if 0 < epsilon < 1})
        exploring = [found for epsilon in epsilons if (found := _best_exploring(world, gamma, epsilon))]
        exact = {
            "optimal_value": best.start_value,
            "best_score": best.quick_best_score,
            "best_epsilon_greedy": exploring,
        }
    agents = [replace(summarise_agent(result), score=_score(result)) for result in results]
    return Summary(world.name, gamma, agents, notes, **exact, differences=_differences(results))


def _why_no_optimum(result: Result) -> str | None:
    """At γ 1 a model may have none, and what was learned in it is still worth a report."""
    if isinstance(result.world, MDP) and not result.setup.about.predicts:
        try:
            _ = result.grades
        except InputError as refusal:
            return str(refusal)
    return None


def _differences(results: Sequence[Result]) -> list[Difference]:
    first = results[0]
    if len(results) == 1 or not all(result.finished for result in results):
        return []
    measures = {} if first.setup.about.predicts else {statistics.ONLINE_RETURN: "online_returns"}
    if not isinstance(first.world, MDP):
        if first.world.can_be_made and not first.setup.about.predicts:
            measures[statistics.SCORE] = "score"
    elif len({(result.settings.gamma, result.settings.policy) for result in results}) == 1:  # so one yardstick
        if first.setup.about.predicts:
            measures[statistics.ERROR] = "error"
        elif not _why_no_optimum(first):
            measures[statistics.REGRET] = "regret"
    return [
        *statistics.leader_against_rest(
            measure, {result.label: _unless_diverged(result, getattr(result, name)) for result in results}
        )
        for measure, name in measures.items()
    ]


def _unless_diverged(result: Result, figures: Floats) -> Floats:
    return np.where(result.diverged, np.nan, figures)


def summarise_agent(result: Result) -> AgentSummary:
    begun = np.flatnonzero(result.steps) if result.steps.any() else np.arange(len(result.q))
    world, online = result.world, result.online_returns[begun]
    graded: dict[str, Any] = {}
    if result.setup.about.predicts:
        shortfall = result.error[begun] if isinstance(world, MDP) else np.zeros(len(begun))
        graded["error"] = Interval.of(shortfall) if isinstance(world, MDP) else None
    elif _why_no_optimum(result):
        shortfall = -online
    elif isinstance(world, MDP):
        shortfall = np.where(result.diverged, np.inf, result.regret)[begun]
        graded["median_regret"] = float(np.median(shortfall))
        graded["optimal_runs"] = int(result.optimal[begun].sum())
        graded["looping_runs"] = int(result.loops[begun].sum())
    elif result.finished and world.can_be_made:
        shortfall = -result.score[begun]
        alone = len(begun) == 1 and not result.diverged[0]  # then the spread is that of its episodes
        graded["sampled_score"] = Interval.of(result.test_returns[0] if alone else result.score[begun])
    else:
        shortfall = -online
    ranked = [run for run in begun[np.lexsort((-online, shortfall))] if not result.diverged[run]]
    has_hazards = isinstance(world, MDP) and world.hazard is not None and world.hazard.any()
    return AgentSummary(
        agent=result.label,
        runs=int(np.count_nonzero(result.steps)),
        online_return=Interval.of(online),
        interquartile_return=statistics.interquartile_mean(
            statistics.ONLINE_RETURN, _unless_diverged(result, result.online_returns)[begun]
        ),
        diverged_runs=int(result.diverged.sum()),
        typical_run=int(ranked[(len(ranked) - 1) // 2]) if ranked else None,
        finished=result.finished,
        episodes=float(result.episodes[begun].mean()),
        steps=float(result.steps[begun].mean()),
        cut_episodes=float(result.cut_episodes[begun].mean()),
        hazards=float(result.hazards[begun].mean()) if has_hazards else None,
        settings=result.settings.as_options(),
        **graded,
    )


def _score(result: Result) -> Interval | None:
    world, sound = result.world, (result.steps > 0) & ~result.diverged
    if not (isinstance(world, MDP) and world.time_limit and sound.any()) or result.setup.about.predicts:
        return None
    scores = quick_scores(world, world.as_observed(result.q[sound]), result.workers)
    return Interval.of(scores) if np.isfinite(scores).any() else None


def last_epsilon(result: Result) -> float:
    """The ε that training ends with; 0 under other exploration."""
    return float(result.arrays["status"]["epsilon"][result.steps.argmax()])


def _best_exploring(world: MDP, gamma: float, epsilon: float) -> Exploring | None:
    try:
        best = solve(world, gamma, 1e-6 * max(1.0, abs(world.reward).max()), epsilon=epsilon)
    except InputError:  # such as values too vast to pin down. A report can do without this line
        return None
    # A low discount can hide a distant goal. The return of a policy that never gets there is nothing to aim at.
    if evaluate(world, best.policy, gamma).loops:
        return Exploring(epsilon, best.start_value, np.nan)
    return Exploring(epsilon, best.start_value, evaluate(world, best.policy, gamma, epsilon=epsilon).quick_score)
