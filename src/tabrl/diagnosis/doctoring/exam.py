"""The exact grade of one table, and the places where it loses value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tabrl import views
from tabrl.diagnosis.doctoring.occupancy import occupancy
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import Route, Solution, evaluate, greedy, policy_table, reachable, route

MOST_MISTAKES = 1000


@dataclass(frozen=True)
class Mistake:
    """A state in which the greedy action is not among the best."""

    state: int
    name: str
    chosen: tuple[str, ...]
    best: tuple[str, ...]
    loss: float  # the value given up each time
    share: float  # of the regret; 0 where the policy never comes


@dataclass(frozen=True, eq=False)
class Exam:
    q: Floats  # (states, actions), finite where legal, and -inf elsewhere
    best: Solution
    regret: float
    loops: bool

    @property
    def world(self) -> MDP:
        return self.best.world

    @cached_property
    def chances(self) -> Floats:
        return greedy(self.world, self.q)

    @cached_property
    def values(self) -> Floats:
        return np.where(self.world.legal.any(axis=1), self.q.max(axis=1), 0.0)

    @cached_property
    def score(self) -> float:
        """NaN where that is too much work, as is `best_score`."""
        return evaluate(self.world, self.chances, self.best.gamma).quick_score

    @cached_property
    def best_score(self) -> float:
        return self.best.quick_best_score

    @cached_property
    def route(self) -> Route:
        return route(self.world, self.q)

    @cached_property
    def reachable(self) -> Bools:
        return reachable(self.world)

    @cached_property
    def visits(self) -> Floats:
        """(states,): the time that the greedy policy spends in each."""
        return occupancy(self.world, self.chances, self.best.gamma)

    @cached_property
    def best_actions(self) -> Ints:
        """Of the optimal policies, the one that the table rates highest."""
        rated = np.where(self.best.optimal_actions, self.q, -np.inf)
        # At γ = 1, actions that are each optimal can add up to a loop. The solver's own choice does not.
        liked = rated.max(axis=1) > rated[np.arange(len(rated)), self.best.policy]
        return np.where(liked & (self.best.gamma < 1 or not self.loops), rated.argmax(axis=1), self.best.policy)

    @cached_property
    def best_route(self) -> Floats:
        """(states,): the share of its steps that this optimal policy takes in each."""
        chances = policy_table(self.world, self.best_actions)
        visits = occupancy(self.world, chances, 1.0 if self.world.episodic else self.best.gamma)
        return np.asarray(visits / visits.sum())

    @cached_property
    def value_error(self) -> float:
        """The root mean square error of the table's values, along the best route."""
        on = self.best_route > 0
        with np.errstate(over="ignore", invalid="ignore"):
            return float(np.sqrt(self.best_route[on] @ (self.values[on] - self.best.values[on]) ** 2))

    @cached_property
    def undecided(self) -> Bools:
        """(states,): whether every action is tied, as in a state that was never visited."""
        return np.asarray(((self.chances > 0) == self.world.legal).all(axis=1))

    @cached_property
    def losses(self) -> Floats:
        """(states,): the value that the greedy choice gives up. Weighted by `visits`, these add up to the regret."""
        wrong = (self.chances > 0) & ~self.best.optimal_actions
        wrong &= (self.reachable & (~self.undecided | (self.visits > 0)))[:, None]
        with np.errstate(invalid="ignore"):
            return np.asarray((self.chances * (self.best.values[:, None] - self.best.q)).sum(axis=1, where=wrong))

    @cached_property
    def mistakes(self) -> tuple[Mistake, ...]:
        """The costliest first, and no more than a thousand."""
        costs = self.visits * self.losses.clip(0, 1e200)
        shares, states = costs / (costs.sum() or 1), np.flatnonzero(self.losses > 0)
        ranked = states[np.lexsort((-self.losses[states], -shares[states]))][:MOST_MISTAKES]
        return tuple(
            Mistake(
                state,
                self.world.state_name(state),
                self._names(self.chances[state] > 0),
                self._names(self.best.optimal_actions[state]),
                float(self.losses[state]),
                float(shares[state]),
            )
            for state in ranked.tolist()
        )

    def picture(self) -> views.Picture:
        states = self.route.states
        decided = states[: np.append(self.undecided[states], True).argmax() + 1]  # any further way is one of many
        return views.picture(self.world, q=self.q, route=decided, layer="loss", exact=self.best)

    def _names(self, actions: Bools) -> tuple[str, ...]:
        return tuple(self.world.action_name(action) for action in np.flatnonzero(actions).tolist())
