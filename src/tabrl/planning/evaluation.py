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
from tabrl.planning.dynamics import action_values, at_start, discount, dynamics_of, true_values
from tabrl.planning.history import History, Sweep
from tabrl.planning.policies import policy_table
from tabrl.worlds import model_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation:
    """At γ = 1, a value is infinite where reward piles up forever, and NaN where the total never settles."""

    world: MDP
    gamma: float
    policy: Floats  # (states, actions), the chance of each action, exploration included
    values: Floats  # (states,)
    q: Floats  # (states, actions), -inf for an illegal action
    loops: bool  # whether, in a world where episodes can end, one may go on forever

    @property
    def start_value(self) -> float:
        return at_start(self.world, self.values)

    @cached_property
    def score(self) -> float:
        """The expected return, undiscounted, within `world.episode_cap` steps."""
        return scoring.score(self.world, dynamics_of(self.world, 1.0), self.policy)

    @property
    def quick_score(self) -> float:
        """For reports: `score`, or NaN where working it out would take more than about a second."""
        return scoring.score(self.world, dynamics_of(self.world, 1.0), self.policy, scoring.REPORT_EFFORT / 5)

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


def evaluate(world: Any, policy: Any, gamma: float | None = None, *, epsilon: float = 0.0) -> Evaluation:
    """Solve a policy's Bellman equations. `gamma` defaults to the world's own.

    `policy` is an action for each state, a probability for each state and action, or "random". With `epsilon`, that
    share of steps take a random legal action instead.
    """
    model = model_of(world)
    dynamics, chances = dynamics_of(model, discount(model, gamma)), policy_table(model, policy, epsilon)
    worth = worth_of(dynamics, chances)
    return Evaluation(
        world=model,
        gamma=dynamics.gamma,
        policy=chances,
        values=true_values(model, dynamics, worth.values),
        q=action_values(dynamics, worth.values) + dynamics.baseline,
        loops=model.episodic and bool(worth.loops[model.start > 0].any()),
    )
