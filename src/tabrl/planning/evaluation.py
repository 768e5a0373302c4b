"""What a given policy is worth, exactly."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.model.checks import whole
from tabrl.planning import scoring
from tabrl.planning.chains import worth_of
from tabrl.planning.dynamics import Dynamics, action_values, at_start, dynamics_of, gamma_for, true_values
from tabrl.planning.elimination import Worth
from tabrl.planning.history import History, Sweep
from tabrl.planning.policies import policy_table
from tabrl.worlds import model_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation:
    """Each figure is worked out when first read.

    At γ = 1, a value is infinite where reward piles up forever, and NaN where the total never settles.
    """

    world: MDP
    gamma: float
    policy: Floats  # (states, actions), the chance of each action, exploration included

    @cached_property
    def values(self) -> Floats:
        """(states,)"""
        return true_values(self._dynamics, self._worth.values)

    @cached_property
    def q(self) -> Floats:
        """(states, actions), with -inf for an illegal action."""
        return action_values(self._dynamics, self._worth.values) + self._dynamics.baseline

    @property
    def loops(self) -> bool:
        """Whether, in a world where episodes can end, one may go on forever."""
        return self.world.episodic and bool(self._worth.loops[self.world.start > 0].any())

    @property
    def start_value(self) -> float:
        return at_start(self.world, self.values)

    @cached_property
    def score(self) -> float:
        """The expected return, undiscounted, within `world.episode_cap` steps."""
        return scoring.score(self.world, self.policy)

    @property
    def quick_score(self) -> float:
        """For reports: `score`, or NaN where working it out would take more than about a second."""
        return scoring.score(self.world, self.policy, scoring.SCORE_EFFORT)

    def sweeps(self, count: int) -> tuple[Sweep, ...]:
        """How iterative policy evaluation gets here (Sutton & Barto, 4.1): zeros, then `count` synchronous sweeps."""
        history, count = History(self.world), whole("The number of sweeps", count, 0)
        history.check_room(count + 1)
        dynamics = dynamics_of(self.world, self.gamma, use_baseline=False)
        history.add(dynamics, np.zeros(self.world.n_states))
        for _ in range(count):
            q = np.where(self.world.legal, history.sweeps[-1].q, 0.0)
            history.add(dynamics, (self.policy * q).sum(axis=1))
        return tuple(history.sweeps)

    def __repr__(self) -> str:
        return f"<Evaluation on {self.world.name}: start value {self.start_value:.6g} at gamma {self.gamma:g}>"

    @cached_property
    def _dynamics(self) -> Dynamics:
        return dynamics_of(self.world, self.gamma)

    @cached_property
    def _worth(self) -> Worth:
        return worth_of(self._dynamics, self.policy)


def evaluate(world: Any, policy: Any, gamma: float | None = None, *, epsilon: float = 0.0) -> Evaluation:
    """Solve a policy's Bellman equations. `gamma` defaults to the world's own.

    `policy` is an action for each state, a probability for each state and action, or "random". With `epsilon`, that
    share of steps take a random legal action instead.
    """
    model = model_of(world)
    return Evaluation(world=model, gamma=gamma_for(model, gamma), policy=policy_table(model, policy, epsilon))
