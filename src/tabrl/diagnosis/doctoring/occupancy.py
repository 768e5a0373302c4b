"""Where a policy spends its time, which is what makes a state matter."""

import numpy as np

from tabrl.kernel import kernel
from tabrl.model import MDP
from tabrl.model.arrays import Floats, Ints
from tabrl.planning.dynamics import Dynamics, dynamics_of

NEGLIGIBLE = 1e-9  # a chance too small to follow further
ROUNDS = 2000  # a policy that loops at γ = 1 would be followed forever
MOST_WORK = 200_000_000  # outcomes


def occupancy(world: MDP, chances: Floats, gamma: float) -> Floats:
    """For each state, the expected number of visits in an episode, each discounted by how late it comes."""
    visits, waiting, queue = np.zeros(world.n_states), np.array(world.start), np.empty(world.n_states, np.int64)
    _follow(dynamics_of(world, gamma), chances, waiting, queue, visits, ROUNDS * world.n_states)
    return visits


@kernel
def _follow(dynamics: Dynamics, chances: Floats, waiting: Floats, queue: Ints, visits: Floats, moves: int) -> None:
    """Pass each state's waiting chance on to its successors. A state is in the queue while enough waits there."""
    head = tail = work = 0
    for state in range(len(queue)):
        if waiting[state] > NEGLIGIBLE:
            queue[tail] = state
            tail += 1
    while head < tail and head < moves and work < MOST_WORK:
        state = queue[head % len(queue)]
        head += 1
        here, waiting[state] = waiting[state], 0.0
        visits[state] += here
        for action in range(dynamics.n_actions):
            pair, flow = state * dynamics.n_actions + action, dynamics.gamma * here * chances[state, action]
            for outcome in range(dynamics.first[pair], dynamics.first[pair + 1] if flow > 0 else 0):
                onward = dynamics.successor[outcome]
                before = waiting[onward]
                waiting[onward] += flow * dynamics.chance[outcome]
                work += 1
                if before <= NEGLIGIBLE < waiting[onward]:
                    queue[tail % len(queue)] = onward
                    tail += 1
