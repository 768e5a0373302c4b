"""A finite Markov decision process, as flat arrays of outcomes."""

import copy
from dataclasses import MISSING, dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from tabrl.errors import unknown
from tabrl.model.arrays import Bools, Floats, Ints, hand_over, owners
from tabrl.model.layout import Layout
from tabrl.model.matrices import from_pairs, read_matrices
from tabrl.model.observations import Encoder, counting_encoder, position_name
from tabrl.model.source import Source
from tabrl.model.tables import read_table
from tabrl.model.validation import ARRAY_TYPES, validate, validate_details
lazy from tabrl import views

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
    state_shape: tuple[int, ...] = ()  # reshaped to this, a table is indexed by observation; (states,) if not given
    axis_names: tuple[str, ...] = ()  # one for each axis of state_shape
    look_alikes: tuple[tuple[int, int], ...] = ()  # (state, other): the real environment shows `state` as `other`
    layout: Layout | None = None
    notes: tuple[str, ...] = ()  # what a report must tell its reader, such as that a retired id was replaced
    source: Source | None = None  # the name and options that made it, if it came from `tabrl.world`
    grid: Any = field(default=None, init=False)  # the grid description that it was built from, if any

    def __post_init__(self) -> None:
        validate(self)

    @classmethod
    def from_table(cls, P: Any, start: Any = 0, **details: Any) -> MDP:
        """Build from Gymnasium's form, `P[s][a] = [(probability, next state, reward, terminated), ...]`.

        The keys are numbers or names. `start` is a state, or a probability for each state.
        `details` are other fields, such as `time_limit`.
        A state with no actions, or one that only leads to itself and pays nothing, ends the episode.
        """
        return cls._from_fields(read_table(P, start, details.get("state_names", ())), details)

    @classmethod
    def from_arrays(
        cls,
        P: Any,
        R: Any,
        start: Any = 0,
        *,
        axes: str = "ASS",
        terminal: Any = (),
        s_indices: Any = None,
        a_indices: Any = None,
        **details: Any,
    ) -> MDP:
        """Build from matrices, dense or sparse.

        `P` is (A, S, S) or A matrices; with `axes="SAS"` it is (S, A, S) or one (S * A, S) matrix. `R` is (S, A),
        (S,), or shaped like `P`. A row of zeros in `P`, or a reward of -inf, makes the action illegal. Entering a
        `terminal` state ends the episode. With `s_indices` and `a_indices`, as in QuantEcon, `P` and `R` have a row for
        each legal pair. The rest is as in `from_table`.
        """
        if s_indices is not None or a_indices is not None:
            (P, R), axes = from_pairs(P, R, s_indices, a_indices), "SAS"
        return cls._from_fields(read_matrices(P, R, start, axes, terminal, details.get("state_names", ())), details)

    @classmethod
    def _from_fields(cls, read: dict[str, Any], details: dict[str, Any]) -> MDP:
        known = [each.name for each in fields(cls) if each.init and each.default is not MISSING]
        for name in details.keys() - known:
            raise unknown("detail of a model", name, known)
        return cls(**read | details)

    def with_details(self, **details: Any) -> MDP:
        """The same dynamics, at no cost, with another `name`, `gamma`, `time_limit` or the like."""
        if not details.keys() <= self.__dataclass_fields__.keys() - {"n_actions", *ARRAY_TYPES}:
            raise TypeError(f"with_details cannot change {', '.join(details)}.")
        changed = copy.copy(self)
        vars(changed).update({"source": None, **details})
        validate_details(changed)
        return changed

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Copies and pickles stay read-only too.
        vars(self).update({name: hand_over(v) if isinstance(v, np.ndarray) else v for name, v in state.items()})

    @property
    def n_states(self) -> int:
        return len(self.start)

    @cached_property
    def legal(self) -> Bools:
        """(states, actions): whether the action may be taken."""
        return (self.first[1:] > self.first[:-1]).reshape(self.n_states, self.n_actions)

    @cached_property
    def episodic(self) -> bool:
        return bool(self.terminated.any())

    @property
    def episode_cap(self) -> int:
        """The step at which an episode is cut: the time limit, or a generous cap if there is none."""
        return self.time_limit or (max(EPISODIC_CAP, 4 * self.n_states) if self.episodic else CONTINUING_CAP)

    @cached_property
    def encode(self) -> Encoder:
        """`encode(observation)` is the state that an observation of the real environment stands for."""
        return counting_encoder(self.name, self.state_shape)

    def as_observed(self, q: Floats) -> Floats:
        """Tables (..., states, actions) as they act in the real environment, which cannot tell look-alikes apart."""
        if not self.look_alikes:
            return q
        hidden, shown = np.transpose(self.look_alikes)
        q = q.copy()
        q[..., hidden, :] = q[..., shown, :]
        return q

    def outcomes(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        """What an action can lead to, in Gymnasium's form."""
        pair = state * self.n_actions + action
        span = slice(self.first[pair], self.first[pair + 1])
        columns = (self.probability, self.next_state, self.reward, self.terminated)
        return list(zip(*(column[span].tolist() for column in columns), strict=True))

    def origins(self) -> Ints:
        """(outcomes,): the state that each one leaves."""
        return owners(self.first[:: self.n_actions])

    def state_name(self, state: int) -> str:
        if self.state_names:
            return self.state_names[state]
        return position_name(state, self.layout.cells.shape if self.layout else self.state_shape)

    def action_name(self, action: int) -> str:
        return self.action_names[action] if self.action_names else str(action)

    def _repr_svg_(self) -> str:
        return views.to_svg(views.picture(self))

    def __repr__(self) -> str:
        return f"<MDP {self.name}: {self.n_states:,} states, {self.n_actions:,} actions>"
