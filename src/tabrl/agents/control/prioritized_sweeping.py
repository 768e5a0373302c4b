"""Prioritized sweeping (Sutton & Barto, 8.4): plan where values are most wrong, working back from what has changed.

    Q(s, a) += α [E(r + γ max Q(s', ·)) - Q(s, a)]

E averages over the outcomes in a learned model. A pair's priority is the size of the bracket.
"""

from typing import Annotated

from tabrl.agents import Agent, Model, Option, PriorityQueue, Step, algorithm, move_toward

Updates = Annotated[int, Option("the most updates after each real step", at_least=1, at_most=1_000_000)]
Theta = Annotated[float, Option("θ: an error this small is not worth an update", at_least=0)]


def consider(agent: Agent, model: Model, queue: PriorityQueue, state: int, action: int, theta: float) -> None:
    priority = abs(model.expected_target(agent, state, action) - agent.q[state, action])
    if priority > theta:
        queue.push(state, action, priority)


def update_most_urgent(agent: Agent, model: Model, queue: PriorityQueue, theta: float) -> None:
    state, action = queue.pop()
    move_toward(agent, state, action, model.expected_target(agent, state, action))
    arrival = model.first_arrival(state)
    while arrival:
        leading_here = model.outcomes[arrival]
        consider(agent, model, queue, leading_here.state, leading_here.action, theta)
        arrival = leading_here.next_arrival


@algorithm("prioritized-sweeping")
def prioritized_sweeping(
    agent: Agent, step: Step, model: Model, queue: PriorityQueue, planning: Updates = 5, theta: Theta = 1e-4
) -> None:
    model.observe(agent, step)
    consider(agent, model, queue, step.state, step.action, theta)
    for _ in range(planning):
        if queue.length() == 0:
            break
        update_most_urgent(agent, model, queue, theta)
