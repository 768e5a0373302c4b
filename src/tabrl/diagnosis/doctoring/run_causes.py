"""Causes that lie in how the runs were trained."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from tabrl.agents.schedules import count_power, schedule
from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.outcomes import expected, following, goals, possible_returns
from tabrl.diagnosis.doctoring.patient import Patient
from tabrl.diagnosis.doctoring.suspects import Certainty, Changes, Suspect, fault_if
from tabrl.diagnosis.findings import Finding
from tabrl.model import MDP
from tabrl.model.arrays import Bools
from tabrl.planning import evaluate
from tabrl.training import Result, Settings
from tabrl.training.summary import last_epsilon
from tabrl.words import number

CLEARLY = 4  # standard errors
LITTLE_EPSILON = 0.05
MUCH_EPSILON = 0.5
LARGE_ALPHA = 0.3
SMALL_ALPHA = 0.03


def longer(settings: Settings, factors: tuple[int, ...] = (4, 16, 64)) -> list[Changes]:
    """Larger budgets. A decay that lasted all of training is stretched to match."""
    span = re.compile(f":{settings.budget}{'steps' if settings.steps else ''}$")
    decays = {name: value for name, value in settings.as_options().items() if span.search(str(value))}
    stretched = {name: span.sub("", value) for name, value in decays.items() if value.count(":") == 3}
    return [{settings.unit: factor * settings.budget, **stretched} for factor in factors]


def _decay(start: float, end: float) -> str:
    return f"linear:{start:g}:{end:g}"


def unrewarded(result: Result) -> Bools:
    """(runs,): whether every episode returned nothing."""
    return np.asarray(~np.nan_to_num(result.returns).any(axis=1) & ~result.arrays["actors"]["total"].any(axis=1))


def no_reward(patient: Patient) -> Iterator[Suspect]:
    result, world = patient.result, patient.world
    never_ended = (result.cut_episodes == result.episodes) & goals(world).any()
    for starved, what in ((unrewarded(result), "no reward was ever seen"), (never_ended, "the goal was never reached")):
        if (count := int((starved & (patient.shortfalls > 0)).sum())) > len(starved) / 4:
            message = f"In {of_the_runs(count, result)} {what}, so there was nothing to learn the way from."
            steps = result.steps[starved].mean()
            evidence = f"Such a run took {steps:,.0f} steps, in episodes of at most {world.episode_cap:,}."
            remedies = [*longer(result.settings, (4,)), *optimism(patient), *longer(result.settings, (16, 64))]
            if world.time_limit and result.cut_episodes[starved].sum() > result.episodes[starved].sum() / 2:
                remedies.insert(0, {"time_limit": 10 * world.time_limit})
            fix = "Train longer, allow longer episodes, or start from optimistic values."
            harmful = patient.falls_short and count > len(starved) / 2
            yield Suspect(Finding("no-reward", fault_if(harmful), message, evidence=(evidence,), fix=fix), remedies)
            return


def optimism(patient: Patient) -> list[Changes]:
    """First values as high as any true one, which draw a learner to whatever it has not tried."""
    settings = patient.result.settings
    if patient.exam is None or settings.initial is None:
        return []
    highest = float(f"{patient.exam.best.values[patient.exam.reachable].max():.2g}")
    return [{"initial": highest}] if settings.initial < highest < np.inf else []


def more_exploring(patient: Patient) -> list[Changes]:
    settings = patient.result.settings
    bolder: list[Changes] = []
    if settings.epsilon is not None:
        bolder = [{"epsilon": _decay(1, 0.1)}, {"epsilon": _decay(1, 0.1), **longer(settings, (8,))[0]}]
    elif isinstance(settings.temperature, float):
        bolder = [{"temperature": _decay(10 * settings.temperature, settings.temperature)}]
    return [*bolder[:1], *optimism(patient), *bolder[1:]]


def still_improving(result: Result, harmful: bool) -> Suspect:
    settings = result.settings
    # Less exploring lifts the curve too, and a predictor's curve is not its own doing.
    steady = not result.setup.about.predicts and _exploring_at(result, 0.6) == _exploring_at(result, 1.0)
    evidence = tuple(_progress(result))[:1] if steady else ()
    message = f"It was still learning when training stopped, after {settings.budget:,} {settings.unit}."
    finding = Finding("still-improving", fault_if(harmful), message, evidence=evidence, fix="Train longer.")
    return Suspect(finding, longer(settings), Certainty.LIKELY if evidence else Certainty.POSSIBLE)


def _progress(result: Result) -> Iterator[str]:
    """Signs that the last fifth of training went clearly better than the fifth before."""
    done = np.arange(result.returns.shape[1]) / np.maximum(result.episodes, 1)[:, None]
    fifths = [(low <= done) & (done < high) for low, high in ((0.6, 0.8), (0.8, 1))]
    if min(fifth.sum() for fifth in fifths) < 10:
        return
    curves = [("return rose", result.returns, 1)]
    if isinstance(result.world, MDP) and np.median(result.world.reward) < 0:  # steps cost, and vary less than returns
        curves.append(("episode length fell", result.lengths, -1))
    for what, curve, sign in curves:
        earlier, later = (curve[fifth] for fifth in fifths)
        noise = np.sqrt(earlier.var() / len(earlier) + later.var() / len(later))
        if sign * (later.mean() - earlier.mean()) > CLEARLY * noise:
            yield f"The mean {what} from {number(earlier.mean())} to {number(later.mean())} in the last fifth."


def first_values_too_high(patient: Patient) -> Iterator[Suspect]:
    exam, initial = patient.exam, patient.result.settings.initial
    if exam is None or initial is None:
        return
    true_values = exam.best.values[exam.best_route > 0]
    if initial <= true_values.min():
        return
    highest = possible_returns(exam.world, exam.best.gamma)[1]
    still_too_high = initial > highest and exam.values[exam.best_route > 0].max() > highest
    message = (
        f"Every value began at {initial:g}, and true ones on the best route go down to {number(true_values.min())}. "
        "So the actions that it knows least about still look best."
    )
    finding = Finding("initial-too-high", fault_if(patient.falls_short), message, fix="Start from lower values.")
    lower = 0.0 if still_too_high else float(f"{true_values.min() - 2 * np.abs(true_values).max():.1g}")
    yield Suspect(finding, [{"initial": lower}], Certainty.LIKELY if still_too_high else Certainty.POSSIBLE)


def alpha_too_small(patient: Patient, improving: bool) -> Iterator[Suspect]:
    alpha, severity = patient.result.settings.alpha, fault_if(patient.falls_short)
    if count_power(alpha):
        message = f"With α {alpha}, the poor estimates of early training are slow to be forgotten."
        finding = Finding("alpha-too-small", severity, message, fix="Use a constant α.")
        yield Suspect(finding, [{"alpha": 0.1}], Certainty.POSSIBLE)
    elif isinstance(alpha, float) and alpha < LARGE_ALPHA:
        message = (
            f"With α {alpha:g}, a value needs about {1 / alpha:,.0f} updates to get most of the way to its target."
        )
        finding = Finding("alpha-too-small", severity, message, fix="Raise α.")
        remedies = [{"alpha": larger} for larger in (0.1, 0.5) if larger > 2 * alpha]
        yield Suspect(finding, remedies, Certainty.LIKELY if improving and alpha < SMALL_ALPHA else Certainty.POSSIBLE)


def alpha_too_large(patient: Patient, improving: bool) -> Iterator[Suspect]:
    settings, about = patient.result.settings, patient.result.setup.about
    alpha = schedule(settings.alpha).end
    swamped = _swamped(patient.exam, alpha) if patient.exam else ()
    if alpha <= SMALL_ALPHA or not (swamped or about.on_policy or about.predicts):
        return
    message = f"With α {alpha:g}, each value follows its last few samples, and those are noisy here."
    fix = "Lower α, or let it decay."
    finding = Finding("alpha-too-large", fault_if(patient.falls_short), message, evidence=swamped, fix=fix)
    decaying = {"alpha": _decay(alpha, 0.01 if alpha > 0.1 else 0.001)}
    remedies: list[Changes] = [{"alpha": 0.1 if alpha >= LARGE_ALPHA else float(f"{alpha / 4:.1g}")}, decaying]
    if swamped and alpha >= LARGE_ALPHA and not improving:
        yield Suspect(finding, [*remedies, {**longer(settings, (4,))[0], **decaying}], Certainty.LIKELY)
    else:
        yield Suspect(finding, remedies, Certainty.POSSIBLE)


def _swamped(exam: Exam, alpha: float) -> tuple[str, ...]:
    """Evidence that, along the best route, the lasting noise in a value is as large as the gap between actions."""
    world, best, states = exam.world, exam.best, np.flatnonzero(exam.best_route)
    pairs = states, exam.best_actions[states]
    with np.errstate(invalid="ignore"):
        targets = world.reward + best.gamma * following(world, best.values)
        squares = targets**2 + (0 if world.noise is None else world.noise**2)
        variance = expected(world, squares) - expected(world, targets) ** 2
        wobble = np.sqrt(np.nan_to_num(variance[states]).max(axis=1).clip(0) * alpha / (2 - alpha))
        gap = best.q[pairs] - best.q.max(axis=1, where=~best.optimal_actions, initial=-np.inf)[states]
    weights = exam.best_route[states] * (wobble > gap / 2) * (wobble > 1e-6 * np.abs(best.q[pairs]))
    if weights.sum() < 0.2:
        return ()
    at = weights.argmax()
    return (
        f"In state {world.state_name(int(states[at]))}, values keep wobbling by about {wobble[at]:.2g}, "
        f"and the best action leads by only {gap[at]:.2g}.",
    )


def epsilon_decayed_early(patient: Patient, improving: bool) -> Iterator[Suspect]:
    result, settings = patient.result, patient.result.settings
    decay = schedule(settings.epsilon)
    shares = np.linspace(0, 0.5, 501)[1:]
    low = next((share for share in shares if _exploring_at(result, share) <= max(LITTLE_EPSILON, decay.end)), None)
    if decay.start <= decay.end or low is None:
        return
    message = (
        f"ε was down to {_exploring_at(result, low):.2g} within the first {number(100 * low)}% of training, "
        "and little that was new got tried after that."
    )
    finding = Finding("epsilon-decayed-early", fault_if(patient.falls_short), message, fix="Let ε decay more slowly.")
    slower = [{"epsilon": _decay(decay.start, decay.end)}, {"epsilon": _decay(1, max(decay.end, 0.1))}]
    likely = low <= (0.1 if improving else 0.25) and decay.end <= LITTLE_EPSILON
    yield Suspect(finding, slower, Certainty.LIKELY if likely else Certainty.POSSIBLE)


def epsilon_hardly_decays(result: Result) -> Iterator[Finding]:
    """In exponential:1:0.995, the last number is easily taken for a factor."""
    first, last = _exploring_at(result, 0), _exploring_at(result, 1)
    if result.settings.epsilon and first > last > MUCH_EPSILON:
        message = f"ε only fell from {first:.3g} to {last:.3g}, so the agent still acts mostly at random at the end."
        fix = "A decay names its first and last values, not a factor: try --epsilon exponential:1:0.05."
        yield Finding("epsilon-hardly-decays", "note", message, fix=fix)


def epsilon_too_large(patient: Patient) -> Iterator[Suspect]:
    result = patient.result
    if result.setup.about.on_policy and result.settings.epsilon and (epsilon := _exploring_at(result, 0.5)) > 0.2:
        message = (
            f"Halfway through training ε is {epsilon:.2g}. An on-policy learner learns what is best for an agent that "
            "acts at random that often, which can be a poor way to act greedily."
        )
        finding = Finding("epsilon-too-large", fault_if(patient.falls_short), message, fix="Lower ε.")
        remedies = [{"epsilon": 0.1}, {**longer(result.settings, (8,))[0], "epsilon": 0.1}]
        yield Suspect(finding, remedies if epsilon > MUCH_EPSILON else remedies[:1], Certainty.POSSIBLE)


def _exploring_at(result: Result, share: float) -> float:
    """ε, or the temperature, when this share of training is done."""
    status: Any = result.arrays["status"][0]
    decay = schedule(result.settings.temperature or result.settings.epsilon)
    return decay.value_at(int(share * status["episodes"]), int(share * status["steps"]))


def price_of_exploring(patient: Patient, exam: Exam) -> Iterator[Finding]:
    """Said only when exploring really accounts for the gap between the curve and the greedy policy's score."""
    epsilon, online = last_epsilon(patient.result), patient.summary.online_return.mean
    if not epsilon or patient.result.setup.about.exploring_starts:
        return
    # An optimal run may still have wrong actions off its route, which it would soon correct if exploring led there.
    policy, whose = (exam.best_actions, "an optimal") if exam.regret == 0 else (exam.chances, "this")
    exact = evaluate(patient.world, policy, exam.best.gamma, epsilon=epsilon).quick_score
    price = exam.score - exact
    if price > 0.05 * abs(exam.score) and abs(online - exact) < price / 3:
        message = (
            f"The training curve ends near {number(online)}, below the greedy policy's {number(exam.score)}. That is "
            f"the price of exploring: with ε {epsilon:.3g}, {whose} policy averages exactly {number(exact)}."
        )
        yield Finding("price-of-exploring", "note", message)


def of_the_runs(count: int, result: Result) -> str:
    return "the run" if len(result.q) == 1 else f"{count:,} of {len(result.q):,} runs"
