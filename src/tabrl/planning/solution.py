"""What `solve` returns."""

from dataclasses import dataclass
from functools import cached_property

from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import horizon
from tabrl.planning.dynamics import at_start


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution:
    """The best that can be done in a world. With `epsilon`, the best that can be done while exploring."""

    world: MDP
    gamma: float
    epsilon: float
    values: Floats  # (states,)
    q: Floats  # (states, actions), -inf for an illegal action
    policy: Ints  # (states,)
    optimal_actions: Bools  # (states, actions), with every tie
    error_bound: float  # no value is further than this from the truth

    @property
    def start_value(self) -> float:
        return at_start(self.world, self.values)

    @cached_property
    def best_score(self) -> float:
        """The most that any policy can expect, undiscounted, within `world.episode_cap` steps."""
        return horizon.best_score(self.world)
