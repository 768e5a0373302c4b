"""Breadth-first search over a model's states. It loads the compiler, so the rest of `model` does not import it."""

from typing import NamedTuple

import numpy as np

from tabrl.kernel import kernel
from tabrl.model.arrays import Bools, Ints, offsets
from tabrl.model.mdp import MDP
from tabrl.model.memory import remembered

NEVER = np.iinfo(np.int64).max


class Links(NamedTuple):
    """Source i is linked to `target[first[i]:first[i + 1]]`."""

    first: Ints
    target: Ints


def linking(sources: Ints, targets: Ints, n_sources: int) -> Links:
    first = offsets(np.bincount(sources, minlength=n_sources))
    return Links(first, targets[np.argsort(sources, kind="stable")].astype(np.uint32, copy=False))


@remembered
def steps_from_start(world: MDP) -> Ints:
    """The fewest steps that can lead to each state, or `NEVER`."""
    goes_on = ~world.terminated
    links = linking(world.origins()[goes_on], world.next_state[goes_on], world.n_states)
    return spread(links, world.start > 0, np.ones((world.n_states, 1), np.bool_))[0]


def reached_states(world: MDP) -> Bools:
    """For each state, whether some episode can be in it with a choice to make."""
    return steps_from_start(world) < NEVER


def spread(links: Links, seeds: Bools, allowed: Bools, needed: Ints | None = None) -> tuple[Ints, Ints]:
    """Search breadth first: a state is reached once `needed` of its allowed pairs (or one) link to reached states.

    Returns the step at which each state was reached, and at which each pair was.
    """
    steps, steps_by_action = np.where(seeds, 0, NEVER), np.full(allowed.shape, NEVER)
    needed = np.ones(len(seeds), np.int64) if needed is None else needed
    _search(links, allowed.flatten(), needed, np.empty_like(steps), steps, steps_by_action.ravel())
    return steps, steps_by_action


@kernel
def _search(links: Links, allowed: Bools, needed: Ints, queue: Ints, steps: Ints, steps_by_pair: Ints) -> None:
    n_actions, head, tail = len(allowed) // len(steps), 0, 0
    for state in range(len(steps)):
        if steps[state] == 0:
            queue[tail] = state
            tail += 1
    while head < tail:
        state = queue[head]
        head += 1
        for link in range(links.first[state], links.first[state + 1]):
            pair = links.target[link]
            if allowed[pair] and steps_by_pair[pair] == NEVER:
                steps_by_pair[pair] = steps[state] + 1
                owner = pair // n_actions
                needed[owner] -= 1
                if needed[owner] == 0 and steps[owner] == NEVER:
                    steps[owner], queue[tail] = steps[state] + 1, owner
                    tail += 1
