"""Where a policy spends its time, which is what makes a state matter."""

from typing import NamedTuple

import numpy as np

from tabrl.kernel import kernel
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints

NEGLIGIBLE = 1e-9  # a chance too small to follow further
ROUNDS = 2000  # a policy that loops at γ = 1 would be followed forever
MOST_OUTCOMES = 100_000_000


class Outcomes(NamedTuple):
    first: Ints
    probability: Floats
    next_state: Ints
    terminated: Bools


def occupancy(world: MDP, chances: Floats, gamma: float) -> Floats:
    """For each state, the expected number of visits in an episode, each discounted by how late it comes."""
    outcomes = Outcomes(world.first, world.probability, world.next_state, world.terminated)
    visits, queue = np.zeros(world.n_states), np.empty(world.n_states, np.int64)
    _follow(outcomes, gamma * chances.ravel(), np.array(world.start), queue, visits)
    return visits


@kernel
def _follow(outcomes: Outcomes, weights: Floats, waiting: Floats, queue: Ints, visits: Floats) -> None:
    """Pass each state's waiting chance on to its successors. A state is in the queue while enough waits there."""
    n_states, n_actions = len(queue), len(weights) // len(queue)
    head = tail = work = 0
    for state in range(n_states):
        if waiting[state] > NEGLIGIBLE:
            queue[tail] = state
            tail += 1
    while head < min(tail, ROUNDS * n_states) and work < MOST_OUTCOMES:
        state = queue[head % n_states]
        head += 1
        here, waiting[state] = waiting[state], 0.0
        visits[state] += here
        for pair in range(state * n_actions, (state + 1) * n_actions):
            if weights[pair] == 0:
                continue
            for outcome in range(outcomes.first[pair], outcomes.first[pair + 1]):
                work += 1
                if not outcomes.terminated[outcome]:
                    onward = outcomes.next_state[outcome]
                    before = waiting[onward]
                    waiting[onward] += here * weights[pair] * outcomes.probability[outcome]
                    if before <= NEGLIGIBLE < waiting[onward]:
                        queue[tail % n_states] = onward
                        tail += 1
