"""Exact values of policies, by one depth-first search that solves the Bellman equations as it goes.

When the search leaves a state, the state's equation is rewritten in terms of the states still on the search path.
If none is left, its value is known, and so are those of the states that were waiting for it. Only states that can be
reached are visited, and a policy without cycles costs one step a state. Chances are added and multiplied but never
subtracted (as in Grassmann, Taksar and Heyman's method), so tiny values keep their digits and γ = 1 needs no care.
"""

from typing import NamedTuple

import numpy as np

from tabrl.kernel import inline, kernel
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning.dynamics import Dynamics

UNSEEN, ON_PATH, SOLVED = -1, -2, -3  # any other mark is a place in the list of waiting states
BALANCED = 1e-12  # a cycle whose rewards cancel to this share of their size neither gains nor loses


class Effort(NamedTuple):
    """When to give up on a policy. Each is allowed a little more for each state."""

    room: int  # terms in the waiting equations
    work: int  # terms read


HASTY, USUAL, PATIENT = Effort(20_000, 200_000), Effort(200_000, 4_000_000), Effort(30_000_000, 2_000_000_000)


class Worth(NamedTuple):
    """What following a policy is worth, from each state. Each array is (states,), or (policies, states)."""

    values: Floats  # at γ = 1: infinite if reward piles up forever, NaN if the total never settles
    sizes: Floats  # the values if every reward counted as positive: the scale of their rounding errors
    loops: Bools  # whether the episode can go on forever

    def at(self, states: Ints) -> Worth:
        # Indexing would lay the result out by columns, and then a run's sum would depend on how many runs there are.
        return Worth(self.values.take(states, -1), self.sizes.take(states, -1), self.loops.take(states, -1))


class Terms(NamedTuple):
    """A stack of sums of weight x value(state). Sum i lies at `first[i]:first[i + 1]`."""

    first: Ints
    state: Ints
    weight: Floats


class Search(NamedTuple):
    mark: Ints
    path: Ints
    steps: Terms  # for each state on the path, where the policy leads
    next_step: Ints  # for each state on the path
    waiting_before: Ints  # for each state on the path, how many were waiting when it was entered
    waiting: Ints
    equations: Terms  # for each waiting state
    leak: Floats  # the weight in a state's equation that rests on no unknown value
    escapes: Bools  # whether the episode can leave the state's cycle
    unknowns: Ints  # the states in the equation being rewritten
    weight: Floats  # their weights, by state; negative for the other states


def eliminate(dynamics: Dynamics, chances: Floats, roots: Ints, effort: Effort = USUAL) -> tuple[Worth, Bools]:
    """The worth of each policy wherever it leads from `roots`, and whether that was found within the effort."""
    states, shape = dynamics.n_states, chances.shape[:2]

    def terms(capacity: int) -> Terms:
        return Terms(np.zeros(states + 1, np.int64), np.empty(capacity, np.uint32), np.empty(capacity))

    mark, path, next_step, waiting_before, waiting, unknowns = np.empty((6, states), np.int64)
    steps, equations = terms(len(dynamics.successor)), terms(effort.room + 4 * states)
    leak, escapes, weight = np.empty(states), np.empty(states, np.bool_), np.empty(states)
    search = Search(mark, path, steps, next_step, waiting_before, waiting, equations, leak, escapes, unknowns, weight)
    worth, done = Worth(np.zeros(shape), np.zeros(shape), np.zeros(shape, np.bool_)), np.empty(len(chances), np.bool_)
    with np.errstate(all="ignore"):
        _search_all(dynamics, chances, roots, search, effort.work + 20 * states, worth, done)
    return worth, done


@kernel
def _search_all(
    dynamics: Dynamics, chances: Floats, roots: Ints, search: Search, work_left: int, worth: Worth, done: Bools
) -> None:
    for run in range(len(chances)):
        for state in range(dynamics.n_states):
            search.mark[state] = UNSEEN
            search.weight[state] = -1.0
        own = Worth(worth.values[run], worth.sizes[run], worth.loops[run])
        done[run] = _search(dynamics, chances[run], roots, search, work_left, own)


@inline
def _search(dynamics: Dynamics, chances: Floats, roots: Ints, search: Search, work_left: int, worth: Worth) -> bool:
    depth, n_waiting, next_root = -1, 0, 0
    while depth >= 0 or next_root < len(roots):
        if depth < 0:
            state = roots[next_root]
            next_root += 1
        elif search.next_step[depth] < search.steps.first[depth + 1]:
            state = search.steps.state[search.next_step[depth]]
            search.next_step[depth] += 1
        else:
            state = search.path[depth]
            n_unknowns, work = _rewrite(search, depth, worth)
            work_left -= work
            if work_left < 0 or search.equations.first[n_waiting] + n_unknowns > len(search.equations.state):
                return False
            search.waiting[n_waiting] = state
            search.mark[state] = n_waiting
            n_waiting += 1
            if _isolate(search, state, n_unknowns, dynamics.gamma, worth):
                _solve_waiting(search, search.waiting_before[depth], n_waiting, worth)
                n_waiting = search.waiting_before[depth]
            depth -= 1
        if search.mark[state] == UNSEEN:
            depth += 1
            search.waiting_before[depth] = n_waiting
            _enter(dynamics, chances, search, depth, state, worth)
    return True


@inline
def _enter(dynamics: Dynamics, chances: Floats, search: Search, depth: int, state: int, worth: Worth) -> None:
    """Put a state on the path, with its Bellman equation."""
    steps = search.steps
    end = steps.first[depth]
    reward = size = ending = 0.0
    for action in range(dynamics.n_actions):
        chance = chances[state, action]
        if chance > 0:
            pair = state * dynamics.n_actions + action
            reward += chance * dynamics.reward[pair]
            size += chance * abs(dynamics.reward[pair])
            ending += chance * dynamics.ending[pair]
            for outcome in range(dynamics.first[pair], dynamics.first[pair + 1]):
                if not dynamics.terminated[outcome]:
                    steps.state[end] = dynamics.successor[outcome]
                    steps.weight[end] = dynamics.gamma * chance * dynamics.chance[outcome]
                    end += 1
    if end == steps.first[depth]:
        ending = 1.0  # also where the policy takes no action
    search.path[depth], search.mark[state] = state, ON_PATH
    search.next_step[depth], steps.first[depth + 1] = steps.first[depth], end
    search.leak[state], search.escapes[state] = 1 - dynamics.gamma + dynamics.gamma * ending, ending > 0
    worth.values[state], worth.sizes[state] = reward, size


@inline
def _rewrite(search: Search, depth: int, worth: Worth) -> tuple[int, int]:
    """Replace solved states by their values, and waiting ones by their equations. Returns the unknowns and the work."""
    state, n_unknowns, work = search.path[depth], 0, 0
    terms, row, factor = search.steps, depth, 1.0
    while True:
        for term in range(terms.first[row], terms.first[row + 1]):
            other, weight = terms.state[term], factor * terms.weight[term]
            if search.mark[other] == SOLVED:
                _add_worth(worth, state, other, weight)
                search.leak[state] += weight
                search.escapes[state] = True
            elif search.weight[other] >= 0:
                search.weight[other] += weight
            else:
                search.unknowns[n_unknowns], search.weight[other] = other, weight
                n_unknowns += 1
        work += n_unknowns
        # An equation mentions only states that were left later, so taking the earliest first replaces each just once.
        row, place = len(search.mark), -1
        for index in range(n_unknowns):
            if 0 <= search.mark[search.unknowns[index]] < row:
                row, place = search.mark[search.unknowns[index]], index
        if place < 0:
            return n_unknowns, work
        replaced = search.waiting[row]
        terms, factor = search.equations, search.weight[replaced]
        n_unknowns -= 1
        search.unknowns[place], search.weight[replaced] = search.unknowns[n_unknowns], -1.0
        _add_worth(worth, state, replaced, factor)
        search.leak[state] += factor * search.leak[replaced]
        search.escapes[state] |= search.escapes[replaced]


@inline
def _isolate(search: Search, state: int, n_unknowns: int, gamma: float, worth: Worth) -> bool:
    """Store the equation, with the state on its left side only. Returns whether that leaves no unknown."""
    equations, row = search.equations, search.mark[state]
    begin = end = equations.first[row]
    away = search.leak[state]
    for index in range(n_unknowns):
        other = search.unknowns[index]
        if other != state:
            equations.state[end], equations.weight[end] = other, search.weight[other]
            away += search.weight[other]
            end += 1
        search.weight[other] = -1.0
    equations.first[row + 1] = end
    trapped = begin == end and not search.escapes[state]
    worth.loops[state] |= trapped
    if trapped and gamma == 1:
        worth.values[state] = endless_total(worth.values[state], worth.sizes[state])
        worth.sizes[state] = np.inf if worth.sizes[state] else 0.0
    elif away > 0:
        for term in range(begin, end):
            equations.weight[term] /= away
        search.leak[state] /= away
        worth.values[state] /= away
        worth.sizes[state] /= away
    elif worth.sizes[state] > 0:  # leaving is too unlikely for floating point
        worth.values[state] *= np.inf
        worth.sizes[state] = np.inf
    return bool(begin == end)


@inline
def _solve_waiting(search: Search, begin: int, end: int, worth: Worth) -> None:
    equations = search.equations
    for row in range(end - 1, begin - 1, -1):
        state = search.waiting[row]
        for term in range(equations.first[row], equations.first[row + 1]):
            _add_worth(worth, state, equations.state[term], equations.weight[term])
        search.mark[state] = SOLVED


@inline
def _add_worth(worth: Worth, state: int, other: int, weight: float) -> None:
    if worth.sizes[other] == np.inf:
        weight = 1.0  # it may have rounded to zero, but any chance of an infinite total counts
    worth.values[state] += weight * worth.values[other]
    worth.sizes[state] += weight * worth.sizes[other]
    worth.loops[state] |= worth.loops[other]


@inline
def endless_total(reward: float, size: float) -> float:
    """The sum of going round forever, when one round pays `reward`, or `size` if every reward counts as positive."""
    if size == 0:
        return 0.0
    return reward * np.inf if abs(reward) > BALANCED * size else np.nan
