"""Sarsa(λ) (Sutton & Barto, 12.7): share each error among the recent pairs, the latest most.

    δ = r + γ Q(s', a') - Q(s, a)
    Q += α δ z;  z *= γ λ

True online Sarsa(λ) also corrects for how far Q(s, a) has drifted since it was last used in a target.
"""

from tabrl.agents import Agent, Step, Trace, Traces, algorithm
from tabrl.agents.shared import Lambda, check_true_online


@algorithm("sarsa-lambda", on_policy=True, check=check_true_online)
def sarsa_lambda(agent: Agent, step: Step, z: Traces, lam: Lambda = 0.9, traces: Trace = Trace.REPLACING) -> None:
    value = agent.q[step.state, step.action]
    future = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
    error = step.reward + agent.gamma * future - value
    drift = z.drift(value, future) if traces == Trace.TRUE_ONLINE else 0.0
    z.mark(agent, step.state, step.action, traces)
    z.spread(agent, error + drift)
    if drift:
        agent.q[step.state, step.action] -= agent.alpha * drift
    z.fade(0.0 if step.ends_episode else agent.gamma * lam)
