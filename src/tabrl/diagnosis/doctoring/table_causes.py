"""Causes that show in a table itself."""

from collections.abc import Iterator

import numpy as np

from tabrl.diagnosis.doctoring.exam import Exam
from tabrl.diagnosis.doctoring.outcomes import possible_returns
from tabrl.diagnosis.doctoring.suspects import fault_if
from tabrl.diagnosis.doctoring.yardstick import Yardstick
from tabrl.diagnosis.findings import Finding
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.words import many, number

LONGEST_LIST = 8
FEW_VISITS = 10
FAR_BEYOND = 10  # times the size of the true values


def loop(exam: Exam, yardstick: Yardstick, opening: str, harmful: bool) -> Finding:
    world, states, actions = exam.world, exam.route.states.tolist(), exam.route.actions.tolist()
    begins = states.index(states[-1])
    moves = [named_pair(world, s, a) for s, a in zip(states, actions, strict=False)][begins:]
    shown = moves if len(moves) <= LONGEST_LIST else [*moves[:LONGEST_LIST], "..."]
    stuck = 1 - float(yardstick.chance_of_ending(exam.chances[None])[0])
    how_often = "never finishes" if stuck > 1 - 1e-9 else f"is stuck for good in {number(100 * stuck)}% of episodes"
    reached = f"after {many(begins, 'step')} from {world.state_name(states[0])}" if begins else "at once"
    evidence = f"The loop, reached {reached}: {', '.join(shown)}, and again."
    return Finding("loops", fault_if(harmful), f"{opening} {how_often}.", evidence=(evidence,))


def is_flat(exam: Exam) -> bool:
    """Whether the table holds one value wherever an episode can be."""
    return bool(np.ptp(exam.q[exam.world.legal & exam.reachable[:, None]]) == 0)


def impossible_values(
    exam: Exam, trusted: Bools, initial: Floats, gamma_is_known: bool, falls_short: bool
) -> Iterator[Finding]:
    """`initial` holds values that the table may have begun with: those, and what lies between, accuse nobody."""
    world, gamma = exam.world, exam.best.gamma
    low, high = possible_returns(world, gamma)
    size = float(np.abs(exam.best.values[exam.best_route > 0]).max()) or 1.0

    def excess(least: float, most: float, among: Bools) -> Floats:
        return np.where(among, np.fmax(exam.q - most, least - exam.q), 0.0)

    entries = trusted & world.legal & exam.reachable[:, None]
    with np.errstate(invalid="ignore"):
        beyond = excess(low, high, entries)
        if beyond.max() <= 1e-3 * size:
            return
        least, most = (low, high) if gamma_is_known else possible_returns(world, 1.0)
        mattering = entries & ((exam.visits > 0) | (exam.best_route > 0))[:, None]
        unexplained = excess(least + initial.min(initial=0), most + initial.max(initial=0), mattering).max()
    state, action = np.unravel_index(beyond.argmax(), beyond.shape)
    count = int((beyond > 1e-3 * size).sum())
    bounds = " or ".join(
        f"{side} than {number(end)}" for side, end in (("less", low), ("more", high)) if np.isfinite(end)
    )
    message = (
        f"At γ {gamma:g} no episode can return {bounds}, yet {count:,} of the values lie outside that. The furthest is "
        f"{number(exam.q[state, action])}, for {named_pair(world, int(state), int(action))}."
    )
    if unexplained > size * (0.1 if falls_short else FAR_BEYOND):
        fix = (
            "Check that the update subtracts the old value, that α is at most 1, and that the rewards are this world's."
        )
        yield Finding("impossible-values", "fault", message, fix=fix)
    else:
        others = "other rewards" if gamma_is_known else "other rewards, or a higher γ (say so with --gamma)"
        yield Finding("impossible-values", "note", message, evidence=(f"First values can do that, as can {others}.",))


def barely_explored(exam: Exam, initial: Floats | float, visits: Ints | None, harmful: bool) -> Iterator[Finding]:
    """With no count of visits, an entry that still has its first value was never learned."""
    world, states = exam.world, np.flatnonzero(exam.best_route > 1e-4 * exam.best_route.max())
    pairs = states, exam.best_actions[states]
    first = np.broadcast_to(initial, exam.q.shape)[pairs]
    scant, how = (exam.q[pairs] == first) & ~np.isclose(exam.best.q[pairs], first), "has no value learned"
    if visits is not None:
        scant, how = visits[pairs] < FEW_VISITS, f"was tried fewer than {FEW_VISITS} times"
    if exam.best_route[states[scant]].sum() < 0.05:
        return
    worst = sorted(states[scant].tolist(), key=lambda state: -exam.best_route[state])
    named = [named_pair(world, state, int(exam.best_actions[state]), visits) for state in worst[:4]]
    message = f"In {len(worst):,} of the {len(states):,} states on the best route, the best action {how}."
    message = message if len(states) > 1 else f"The best action {how}."
    evidence = f"{'Those that matter most' if len(worst) > len(named) else 'That is'}: {'; '.join(named)}."
    fix = "Explore more: raise ε, start from optimistic values, or train longer."
    yield Finding("barely-explored", fault_if(harmful), message, evidence=(evidence,), fix=fix)


def named_pair(world: MDP, state: int, action: int, visits: Ints | None = None) -> str:
    name, place = world.action_name(action), world.state_name(state)
    count = "" if visits is None else f" (tries: {visits[state, action]})"
    return f"{'action ' * name.isdigit()}{name} in {'state ' * place.isdigit()}{place}{count}"
