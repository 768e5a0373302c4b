"""TD(λ) (Sutton & Barto, 12.2 and 12.5): learn a policy's values, sharing each error among the recent states.

    δ = r + γ V(s') - V(s)
    V += α δ z;  z *= γ λ

True online TD(λ) also corrects for how far V(s) has drifted since it was last used in a target.
"""

from tabrl.agents import Agent, Step, Trace, Traces, algorithm, state_value
from tabrl.agents.shared import Lambda, check_true_online


@algorithm("td-lambda", predicts=True, check=check_true_online)
def td_lambda(agent: Agent, step: Step, z: Traces, lam: Lambda = 0.9, traces: Trace = Trace.REPLACING) -> None:
    value = state_value(agent, step.state)
    future = 0.0 if step.terminated else state_value(agent, step.next_state)
    error = step.reward + agent.gamma * future - value
    drift = z.drift(value, future) if traces == Trace.TRUE_ONLINE else 0.0
    z.mark(agent, step.state, 0, traces)
    z.spread(agent, error + drift)
    if drift:
        agent.q[step.state, 0] -= agent.alpha * drift
    z.fade(0.0 if step.ends_episode else agent.gamma * lam)
