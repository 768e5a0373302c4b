"""Policies, as tables of the chance of each action in each state."""

from typing import Any

import numpy as np

from tabrl import worlds
from tabrl.errors import InputError
from tabrl.kernel import kernel
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.model.checks import number
from tabrl.worlds import World, model_of

SUM_TOLERANCE = 1e-6  # wide enough for probabilities kept in single precision


def policy_table(world: Any, policy: Any, epsilon: float = 0.0) -> Floats:
    """(states, actions): the chance of each action, when a share `epsilon` of steps take a random legal one.

    `policy` is an action for each state, a probability for each state and action, or "random".
    """
    model, epsilon = worlds.world(world), number("epsilon", epsilon, 0, 1)
    if isinstance(policy, str) and policy == "random":
        return _uniform(model.legal)
    given = _numbers(policy, 'A policy is an action for each state, a table of probabilities, or "random".')
    if given.shape == (model.n_states,):
        return following(model.legal, checked_actions(model, given), epsilon)
    if given.shape != model.legal.shape:
        raise InputError(
            f"The policy has shape {given.shape}, but {model.name} needs ({model.n_states},) for an action in each "
            f"state, or {model.legal.shape} for probabilities."
        )
    return _exploring(model.legal, _checked_chances(model, given), epsilon)


def greedy(world: Any, q: Any) -> Floats:
    """The policy that takes a Q table's best legal actions, ties equally often."""
    model = model_of(world)
    chances, diverged = greedy_tables(model, checked_tables(model, q, ndim=2)[np.newaxis])
    if diverged[0]:
        raise InputError(
            "The Q table holds NaN or an infinity, so it has no greedy policy. Train with a smaller alpha."
        )
    return np.asarray(chances[0])


def greedy_tables(world: MDP, q: Floats) -> tuple[Floats, Bools]:
    """The greedy policy of each table, and whether the table has diverged. One that has takes no action anywhere."""
    chances, diverged = np.empty(q.shape), np.zeros(len(q), np.bool_)
    _fill_greedy(np.require(q, np.float64, ["C", "W"]), np.array(world.legal), chances, diverged)
    chances[diverged] = 0.0
    return chances, diverged


def checked_tables(world: MDP, q: Any, ndim: int) -> Floats:
    tables = _numbers(q, "A Q table must be a rectangular array of numbers.")
    if tables.ndim != ndim or tables.shape[-2:] != world.legal.shape:
        needed = f"{'runs, ' if ndim == 3 else ''}{world.n_states}, {world.n_actions}"
        raise InputError(f"The Q table has shape {tables.shape}, but {world.name} needs ({needed}).")
    return tables


def checked_actions(world: World, policy: Any) -> Ints:
    """An action for each state. What is given for a state with no legal action does not matter."""
    complaint = f"The policy must be a list of {world.n_states:,} action numbers, one for each state of {world.name}."
    if (given := _numbers(policy, complaint)).shape != (world.n_states,):
        raise InputError(complaint)
    known = np.isin(given, np.arange(world.n_actions))
    actions = np.where(known, given, 0).astype(np.int64)
    wrong = world.legal.any(axis=1) & ~(known & world.legal[np.arange(world.n_states), actions])
    if wrong.any():
        state = int(wrong.argmax())
        raise InputError(
            f"The policy takes action {given[state]:g} in state {world.state_name(state)}, "
            f"where the legal actions are {np.flatnonzero(world.legal[state]).tolist()}."
        )
    return actions


def following(legal: Bools, actions: Ints, epsilon: float) -> Floats:
    chances = np.zeros(legal.shape)
    chances[np.arange(len(legal)), actions] = 1.0
    return _exploring(legal, chances * legal, epsilon)


def _exploring(legal: Bools, chances: Floats, epsilon: float) -> Floats:
    return (1 - epsilon) * chances + epsilon * _uniform(legal) if epsilon else chances


def _uniform(legal: Bools) -> Floats:
    return np.asarray(legal / np.maximum(legal.sum(axis=1, keepdims=True), 1))


def _numbers(given: Any, complaint: str) -> Floats:
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(complaint) from None
    if array.dtype.kind not in "biuf":
        raise InputError(complaint)
    return array


def _checked_chances(world: World, given: Floats) -> Floats:
    acts = world.legal.any(axis=1, keepdims=True)
    chances = np.where(acts, given.astype(np.float64), 0.0)
    totals = chances.sum(axis=1, keepdims=True)
    faults = {
        "must be at least 0 and add up to 1": ~(chances >= 0) | (acts & (abs(totals - 1) > SUM_TOLERANCE)),
        "give a chance to an illegal action": (chances > 0) & ~world.legal,
    }
    for fault, wrong in faults.items():
        if wrong.any():
            state = int(wrong.any(axis=1).argmax())
            row = np.array2string(chances[state], threshold=8, max_line_width=200)
            raise InputError(f"The policy's probabilities in state {world.state_name(state)}, {row}, {fault}.")
    return np.ascontiguousarray(chances / np.where(acts, totals, 1.0))


@kernel
def _fill_greedy(q: Floats, legal: Bools, chances: Floats, diverged: Bools) -> None:
    runs, states, actions = q.shape
    for run in range(runs):
        sound = True
        for state in range(states):
            best, ties = -np.inf, 0
            for action in range(actions):
                if legal[state, action]:
                    sound &= abs(q[run, state, action]) < np.inf
                    best = max(best, q[run, state, action])
            for action in range(actions):
                ties += legal[state, action] & (q[run, state, action] == best)
            share = 1 / max(ties, 1)
            for action in range(actions):
                chances[run, state, action] = share * (legal[state, action] & (q[run, state, action] == best))
        diverged[run] = not sound
