"""How far things are, in steps."""

import numpy as np

from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats
from tabrl.planning.dynamics import dynamics_of
from tabrl.planning.graph import NEVER, _spread, arrivals


def steps_to(world: MDP, outcomes: Bools) -> Floats:
    """From each state, the fewest steps that can bring about one of these outcomes; infinite if none can."""
    seeds = np.zeros(world.n_states, np.bool_)
    seeds[(np.searchsorted(world.first, np.flatnonzero(outcomes), "right") - 1) // world.n_actions] = True
    steps, _ = _spread(arrivals(dynamics_of(world, 1.0)), seeds, world.legal)
    return np.where(steps < NEVER, steps + 1.0, np.inf)
