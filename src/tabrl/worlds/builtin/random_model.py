"""Random sparse models, as in Sutton & Barto's Figure 8.8."""

import numpy as np

from tabrl.model import MDP
from tabrl.model.arrays import hand_over
from tabrl.model.checks import number, whole
from tabrl.model.limits import check_size
from tabrl.worlds.registry import register


@register("random")
def random_model(states: int = 100, actions: int = 4, branching: int = 3, ending: float = 0.1, seed: int = 0) -> MDP:
    """Each action leads to a few random states with N(0, 1) rewards, or ends the episode and pays 0."""
    states, actions = whole("states", states, 1), whole("actions", actions, 1)
    branching, ending = whole("branching", branching, 1), number("ending", ending, 0, 1)
    pairs, width = states * actions, branching + (ending > 0)
    check_size("random", states, actions, pairs * width)
    random = np.random.default_rng(whole("seed", seed, 0))
    terminated = np.tile(np.arange(width) == branching, pairs)
    return MDP(
        n_actions=actions,
        first=hand_over(np.arange(pairs + 1) * width),
        probability=hand_over(np.where(terminated, ending, (1 - ending) / branching)),
        next_state=hand_over(random.integers(states, size=pairs * width, dtype=np.int32)),
        reward=hand_over(np.where(terminated, 0, random.standard_normal(pairs * width))),
        terminated=terminated,
        start=np.arange(states) == 0,
    )
