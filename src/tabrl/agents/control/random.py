"""A baseline that never learns. All its actions stay tied, so it acts at random."""

from tabrl.agents import Agent, Step, algorithm


@algorithm("random", epsilon=1.0)
def random(agent: Agent, step: Step) -> None:
    pass
