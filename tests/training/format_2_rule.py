"""The rule that made format-2.npz. Any edit to its code makes it another rule."""

from tabrl.agents import algorithm, move_toward


@algorithm("myopic")
def myopic(agent, step):
    move_toward(agent, step.state, step.action, step.reward)
