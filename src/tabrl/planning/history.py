"""The stages of a method, kept for teaching."""

from dataclasses import dataclass

import numpy as np

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning.dynamics import Dynamics, action_values, best_of, near_best, true_values

MOST_ENTRIES = 50_000_000
MOST_SWEEPS = 200_000


@dataclass(frozen=True, eq=False)
class Sweep:
    """Where a method stood after a sweep or, for policy iteration, after evaluating a policy."""

    values: Floats  # (states,)
    q: Floats  # (states, actions), one step ahead of `values`
    policy: Ints  # (states,), the policy evaluated by policy iteration, and otherwise one that is greedy for `values`
    greedy_actions: Bools  # (states, actions), with every tie
    change: float  # the largest since the sweep before; NaN for the first


class History:
    def __init__(self, world: MDP, wanted: bool = True) -> None:
        self.world, self.wanted = world, wanted
        self.sweeps: list[Sweep] = []

    def add(self, dynamics: Dynamics, values: Floats, policy: Ints | None = None) -> None:
        if not self.wanted:
            return
        self.check_room(len(self.sweeps) + 1)
        legal, q = self.world.legal, action_values(dynamics, values)
        greedy = near_best(legal, q, 1e-12 * abs(values[np.isfinite(values)]).max(initial=0))
        values, change = true_values(dynamics, values), np.nan
        if self.sweeps:
            moved = values != self.sweeps[-1].values
            change = float(abs(values[moved] - self.sweeps[-1].values[moved]).max(initial=0))
        policy = best_of(legal, greedy) if policy is None else policy
        self.sweeps.append(Sweep(values, q + dynamics.baseline, policy, greedy, change))

    def check_room(self, sweeps: int) -> None:
        most = min(MOST_SWEEPS, MOST_ENTRIES // self.world.legal.size)
        if self.wanted and sweeps > most:
            raise InputError(
                f"A history of {self.world.name} can hold {most:,} sweeps, and this needs more. "
                "Ask for fewer, or use a smaller world, a lower gamma or a wider tolerance."
            )
