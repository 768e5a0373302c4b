"""Causes that no amount of training cures: the time limit, and the discount."""

import math
from collections.abc import Iterator

import numpy as np

from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.outcomes import goals
from tabrl.diagnosis.doctoring.suspects import Suspect, fault_if
from tabrl.diagnosis.doctoring.yardstick import SERIOUS, SLIGHT
from tabrl.diagnosis.findings import Finding
from tabrl.model import MDP, Cell
from tabrl.model.arrays import Floats
from tabrl.planning import evaluate, solve
from tabrl.planning.graph import steps_to
from tabrl.words import number

LONGER_SIGHTED = (0.9, 0.99, 0.999)
ROUNDED_AWAY = 1e-14  # beside values of about 1


def steps_to_goal(world: MDP) -> Floats:
    """From each start, the fewest steps to a goal."""
    return steps_to(world, goals(world))[world.start > 0]


def goal_out_of_reach(world: MDP) -> Iterator[Suspect]:
    drawn = world.layout is not None and (world.layout.cells == Cell.GOAL).any()
    if not (drawn or goals(world).any()):
        return
    steps = steps_to_goal(world)
    beyond = steps > world.episode_cap
    if not beyond.any():
        return
    where = "the start" if len(steps) == 1 else f"{beyond.sum():,} of the {len(steps):,} starts"
    severity = fault_if(float(world.start[world.start > 0][beyond].sum()) > SERIOUS)
    if np.isinf(steps).all():
        message = f"No route leads from {where} to a goal, so nothing can learn to reach one."
        yield Suspect(Finding("goal-out-of-reach", "fault", message, fix="Check the world's walls, holes and moves."))
    elif (too_far := steps[beyond & np.isfinite(steps)]).size:
        message = (
            f"From {where} the goal is at least {too_far.min():,.0f} steps away, "
            f"but episodes are cut after {world.episode_cap:,}."
        )
        limits = [{"time_limit": factor * int(too_far.max())} for factor in (10, 100)]
        yield Suspect(Finding("goal-out-of-reach", severity, message, fix="Raise the time limit."), limits)


def gamma_too_small(exam: Exam) -> Iterator[Suspect]:
    """The world's own γ is part of the task as it was set, so changing the best policy earns it a note at most."""
    world, gamma, best = exam.world, exam.best.gamma, exam.best
    higher = [larger for larger in LONGER_SIGHTED if larger > gamma]
    if not higher or (gamma >= world.gamma and not world.episodic):
        return
    ties = best.optimal_actions / np.maximum(best.optimal_actions.sum(axis=1, keepdims=True), 1)
    score = evaluate(world, ties, gamma).quick_score
    for at, larger in enumerate(higher if _gain(score, exam.best_score) > SLIGHT else ()):
        better = evaluate(world, solve(world, larger).policy, larger).quick_score
        if _gain(score, better) > SLIGHT and better > (score + exam.best_score) / 2:
            message = (
                f"At γ {gamma:g} later rewards count for so little that another policy is best. Even learned "
                f"perfectly it scores {number(score)}, where the best policy at γ {larger:g} scores {number(better)}."
            )
            harmful = gamma < world.gamma and _gain(max(score, exam.score), better) > SERIOUS
            finding = Finding("gamma-too-small", fault_if(harmful), message, fix=f"Raise γ to {larger:g}.")
            yield Suspect(finding, [{"gamma": each} for each in higher[at:]])
            return
    if exam.regret > 0 and best.start_value < 0 and _gain(exam.score, exam.best_score) > SERIOUS:
        steps = float(steps_to_goal(world).min())
        if math.isfinite(steps) and (weight := gamma ** (steps - 1)) < ROUNDED_AWAY:
            message = (
                f"The goal is {steps:,.0f} steps away, and at γ {gamma:g} it counts for {weight:.1g} of its worth "
                "from there. That is lost in rounding, so the actions look alike."
            )
            remedies = [{"gamma": each} for each in higher if each ** (steps - 1) > ROUNDED_AWAY]
            yield Suspect(Finding("gamma-too-small", "fault", message, fix="Raise γ."), remedies)


def _gain(score: float, better: float) -> float:
    """As a share of the larger in size."""
    return (better - score) / (max(abs(score), abs(better)) or 1)
