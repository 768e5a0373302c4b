"""Sarsa(λ) (Sutton & Barto, 12.7): share each error among the recent pairs, the latest most.

    δ = r + γ Q(s', a') - Q(s, a)
    Q += α δ z;  z *= γ λ

True online Sarsa(λ) also corrects for how far Q(s, a) has drifted since it was last used in a target.
"""

from tabrl.agents import Agent, Step, Trace, Traces, algorithm
from tabrl.agents.shared import Lambda, check_true_online


@algorithm("sarsa-lambda", on_policy=True, check=check_true_online)
def sarsa_lambda(agent: Agent, step: Step, traces: Traces, lam: Lambda = 0.9, trace: Trace = Trace.REPLACING) -> None:
    value = agent.q[step.state, step.action]
    future = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
    error = step.reward + agent.gamma * future - value
    drift = traces.drift(value, future) if trace == Trace.TRUE_ONLINE else 0.0
    traces.mark(agent, step.state, step.action, trace)
    traces.spread(agent, error + drift)
    if drift:
        agent.q[step.state, step.action] -= agent.alpha * drift
    traces.fade(0.0 if step.ends_episode else agent.gamma * lam)
