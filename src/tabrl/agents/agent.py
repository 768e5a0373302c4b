"""What an update rule is given: the agent, and the step that it has just taken."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tabrl.kernel.random import Stream
from tabrl.model.arrays import Floats, Ints

NO_ACTION = -1


class Agent(NamedTuple):
    """One run's learner, at this moment."""

    q: Floats  # (states, actions), with -inf for illegal actions. In prediction, one column of state values
    alpha: float  # the step size for the pair just tried
    gamma: float
    epsilon: float
    temperature: float
    actions: Sequence[int]  # 0, 1, ...; a tuple's length is known when compiling, so loops over a short one unroll
    visits: Ints  # (states, actions): how often each pair was tried, this step included
    time: int  # steps taken so far, this one included
    exploration: Any  # one of the classes in exploration.py
    step_sizes: Any  # one of the classes in step_sizes.py
    stream: Stream


class Step(NamedTuple):
    """One move: s, a, r, s' and what follows."""

    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool  # the episode reached an end, and nothing is earned after it
    truncated: bool  # the episode was cut short, so the target still looks ahead
    ends_episode: bool  # either of the two
    next_action: int  # the action that will be taken next. A rule that reads it has it chosen before the update
    probability: float  # the chance that `action` had of being chosen
