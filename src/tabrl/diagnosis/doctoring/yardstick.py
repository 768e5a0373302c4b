"""How far a policy falls short, as a share of what is at stake, so that one threshold serves every world."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tabrl.diagnosis.doctoring.occupancy import occupancy
from tabrl.diagnosis.doctoring.outcomes import expected
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import Grades, Solution, grade, policy_table, solve
from tabrl.planning.chains import worth_of_each
from tabrl.planning.dynamics import Dynamics, dynamics_of
from tabrl.planning.policies import greedy_tables

SERIOUS = 0.25  # a shortfall above this is a fault
SLIGHT = 0.02  # and one below this needs no explaining
USUAL_EPSILON = 0.1
BATCH_CELLS = 10_000_000


@dataclass(frozen=True)
class Yardstick:
    best: Solution

    @property
    def world(self) -> MDP:
        return self.best.world

    def shortfalls(self, q: Floats, grades: Grades) -> Floats:
        """From 0 to 1 for each table: the share of the stake that it loses, or its chance of never finishing."""
        shares = np.where(grades.diverged, 1.0, 0.0)
        doubtful = ~grades.optimal & ~grades.diverged
        if doubtful.any():
            shares[doubtful] = _share(grades.regret[doubtful], self._stake)
        for runs, chances in self._policies(q, doubtful & grades.loops):
            shares[runs] = np.fmax(shares[runs], self._best_chance_of_ending - self.chance_of_ending(chances))
        return shares.clip(0, 1)

    def allowing_for(self, epsilon: float, q: Floats, grades: Grades, shortfalls: Floats) -> Floats:
        """Those shortfalls, made less for a policy that is near the best for an agent that explores this much."""
        shares = shortfalls.copy()
        for runs, chances in self._policies(q, (shares > 0) & ~grades.diverged & ~grades.loops & (0 < epsilon < 1)):
            shares[runs] = np.fmin(shares[runs], self._lost_while_exploring(chances, epsilon))
        return shares.clip(0, 1)

    def chance_of_ending(self, chances: Floats) -> Floats:
        """For each policy, the chance that an episode with no time limit ends."""
        dynamics = dynamics_of(self.world, 1.0)
        return self._at_start(dynamics._replace(reward=dynamics.ending), chances)

    def _policies(self, q: Floats, chosen: Bools) -> Iterator[tuple[Ints, Floats]]:
        """The chosen runs and their greedy policies, in batches that take little memory."""
        runs, size = np.flatnonzero(chosen), 1 + BATCH_CELLS // self.world.legal.size
        for begin in range(0, len(runs), size):
            batch = runs[begin : begin + size]
            yield batch, greedy_tables(self.world, q[batch])[0]

    def _lost_while_exploring(self, chances: Floats, epsilon: float) -> Floats:
        """Everything, unless the caution pays: while exploring, the policy must do better than the optimal one."""
        exploring = (1 - epsilon) * np.concatenate([self._best_chances[None], chances])
        exploring += epsilon * policy_table(self.world, "random")
        values = self._at_start(dynamics_of(self.world, self.best.gamma), exploring)
        cautious = values[1:] > values[0]
        if not cautious.any():
            return np.ones(len(chances))
        target = solve(self.world, self.best.gamma, epsilon=epsilon).start_value
        stake = max(self._stake, target - values[0])
        return np.where(cautious, _share(target - values[1:], stake), 1.0)

    def _at_start(self, dynamics: Dynamics, chances: Floats) -> Floats:
        starts = np.flatnonzero(self.world.start)
        values = worth_of_each(dynamics, chances, starts).values[:, starts]
        with np.errstate(invalid="ignore"):
            return np.asarray(values @ self.world.start[starts] + dynamics.baseline)

    @cached_property
    def _best_chances(self) -> Floats:
        return policy_table(self.world, self.best.policy)

    @cached_property
    def _best_chance_of_ending(self) -> float:
        return float(self.chance_of_ending(self._best_chances[None])[0])

    @cached_property
    def _stake(self) -> float:
        """What the optimum gains over acting at random, or all the rewards on the best route if those are less.

        Where a random walk meets disaster, the first alone would flatter any policy that does not.
        """
        world, gamma = self.world, self.best.gamma
        sizes = (self._best_chances * expected(world, np.abs(world.reward))).sum(axis=1)
        on_route = occupancy(world, self._best_chances, gamma) @ sizes
        return float(np.fmin(grade(world, np.zeros((1, *world.legal.shape)), gamma).regret[0], on_route or np.inf))


def _share(lost: Floats, stake: float) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(lost / stake, nan=1.0) if stake > 0 else np.isinf(lost), float)
