"""What several algorithms have in common."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Annotated

from tabrl.agents.agent import Agent
from tabrl.agents.memory import Table
from tabrl.agents.options import Option
from tabrl.agents.schedules import count_power
from tabrl.errors import InputError

Lookahead = Annotated[int, Option("real rewards in each target", at_least=1)]
Lambda = Annotated[float, Option("λ: how slowly traces fade", at_least=0, at_most=1)]
PlanningSteps = Annotated[int, Option("imagined updates after each real step", at_least=0, at_most=1_000_000)]
EveryVisit = Annotated[bool, Option("learn from every visit in an episode, not only the first")]


class Sampling(IntEnum):
    """How importance sampling averages its weighted returns."""

    WEIGHTED = 0  # divide by the sum of the weights
    ORDINARY = 1  # divide by their number


def average_in(agent: Agent, C: Table, state: int, action: int, G: float, W: float, sampling: Sampling) -> None:
    """Add a return G of weight W to a running average."""
    if sampling == Sampling.ORDINARY:
        C[state, action] += 1
        agent.q[state, action] += (W * G - agent.q[state, action]) / C[state, action]
    elif W > 0:
        C[state, action] += W
        agent.q[state, action] += W / C[state, action] * (G - agent.q[state, action])


def check_true_online(options: Mapping[str, object]) -> None:
    if options["traces"] == "true-online" and count_power(str(options["alpha"])):
        raise InputError("True online traces need one α for all pairs. Give alpha a number, or use replacing traces.")
