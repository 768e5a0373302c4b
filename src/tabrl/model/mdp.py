"""A finite Markov decision process, as flat arrays of outcomes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.model.layout import Layout
from tabrl.model.tables import read_table
from tabrl.model.validation import validate

CONTINUING_CAP = 1_000
EPISODIC_CAP = 10_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MDP:
    """A world whose dynamics are known. It is checked when made, and never changes.

    The outcomes of action `a` in state `s` lie at `first[pair]:first[pair + 1]` in each outcome array, where
    `pair = s * n_actions + a`. An action with no outcomes is illegal there. A terminated outcome pays its reward and
    nothing after it.
    """

    n_actions: int
    first: Ints  # (states * actions + 1,) int64
    probability: Floats  # (outcomes,), each above zero
    next_state: Ints  # (outcomes,) int32
    reward: Floats  # (outcomes,), the mean if there is noise
    terminated: Bools  # (outcomes,)
    start: Floats  # (states,), the chance of starting in each
    noise: Floats | None = None  # (outcomes,), the standard deviation of Gaussian noise on the reward
    hazard: Bools | None = None  # (outcomes,), whether it meets a cliff, hole or obstacle

    name: str = "model"
    gamma: float = 0.99
    time_limit: int | None = None
    state_names: tuple[str, ...] = ()
    action_names: tuple[str, ...] = ()
    layout: Layout | None = None
    notes: tuple[str, ...] = ()  # what a report must tell its reader, such as that a retired id was replaced

    def __post_init__(self) -> None:
        validate(self)

    @classmethod
    def from_table(cls, P: Any, start: Any = 0, **details: Any) -> MDP:
        """Build from Gymnasium's form, `P[s][a] = [(probability, next state, reward, terminated), ...]`.

        `start` is a state, or a probability for each state. `details` are other fields, such as `time_limit`.
        """
        return cls(**read_table(P, start), **details)

    @property
    def n_states(self) -> int:
        return len(self.start)

    @cached_property
    def legal(self) -> Bools:
        """(states, actions): whether the action may be taken."""
        return (np.diff(self.first) > 0).reshape(self.n_states, self.n_actions)

    @cached_property
    def episodic(self) -> bool:
        return bool(self.terminated.any())

    @property
    def episode_cap(self) -> int:
        """The step at which an episode is cut: the time limit, or a generous cap if there is none."""
        return self.time_limit or (max(EPISODIC_CAP, 4 * self.n_states) if self.episodic else CONTINUING_CAP)

    def outcomes(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        """What an action can lead to, in Gymnasium's form."""
        pair = state * self.n_actions + action
        span = slice(self.first[pair], self.first[pair + 1])
        columns = (self.probability, self.next_state, self.reward, self.terminated)
        return list(zip(*(column[span].tolist() for column in columns), strict=True))

    def state_name(self, state: int) -> str:
        if self.state_names:
            return self.state_names[state]
        return "({},{})".format(*self.layout.position(state)) if self.layout else str(state)

    def action_name(self, action: int) -> str:
        return self.action_names[action] if self.action_names else str(action)

    def __repr__(self) -> str:
        return f"<MDP {self.name}: {self.n_states:,} states, {self.n_actions:,} actions>"
