"""Watkins's Q(λ) (Sutton & Barto, 12.10): Q-learning with traces, which are cut when the agent explores.

δ = r + γ max Q(s', ·) - Q(s, a)
Q += α δ z;  z *= γ λ
"""

from collections.abc import Mapping

from tabrl.agents import Agent, Step, Trace, Traces, algorithm, best_value
from tabrl.agents.shared import Lambda
from tabrl.errors import InputError


def check(options: Mapping[str, object]) -> None:
    if options["traces"] == "true-online":
        raise InputError("q-lambda has no true online form. Use replacing or accumulating traces, or sarsa-lambda.")


@algorithm("q-lambda", check=check)
def q_lambda(agent: Agent, step: Step, z: Traces, lam: Lambda = 0.9, traces: Trace = Trace.REPLACING) -> None:
    value = agent.q[step.state, step.action]
    if value < best_value(agent, step.state):
        z.fade(0.0)
    future = 0.0 if step.terminated else best_value(agent, step.next_state)
    z.mark(agent, step.state, step.action, traces)
    z.spread(agent, step.reward + agent.gamma * future - value)
    z.fade(0.0 if step.ends_episode else agent.gamma * lam)
