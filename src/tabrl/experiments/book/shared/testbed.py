"""The ten-armed testbed of chapter 2. Each of the book's runs is one problem of a `bandit` world."""

import math
from typing import Any, NamedTuple

import numpy as np

import tabrl
from tabrl.agents import Agent, Step, Table
from tabrl.experiments.book import Sample
from tabrl.model.arrays import Floats

STEPS = np.arange(1, 1001)
LATE = slice(900, None)


class Curves(NamedTuple):
    """For each step, averaged over the problems."""

    reward: Floats
    best_arm: Floats  # the percentage of pulls that took it


def pull_arms(sample: Sample, agent: Any = "q-learning", mean: float = 0.0, **options: Any) -> Curves:
    """Pull 1,000 times in each problem. With no future to value, Q-learning is the book's simple bandit algorithm."""
    world = tabrl.world("bandit", problems=sample.runs, mean=mean, seed=sample.page.seed)
    best = tabrl.solve(world).optimal_actions
    run = tabrl.Stepper(world, agent, episodes=len(STEPS), seed=sample.page.seed, **options)
    best_pulls = [0]
    while not run.finished:
        run.skip(1)  # an episode is one pull in each problem
        best_pulls.append(int(run.visits[best].sum()))
    return Curves(run.snapshot().returns[0] / sample.runs, 100 * np.diff(best_pulls) / sample.runs)


@tabrl.algorithm("gradient-bandit", temperature=1)
def gradient_bandit(agent: Agent, step: Step, average: Table, rate: float = 0.1, baseline: bool = True) -> None:
    """The gradient bandit (Sutton & Barto, 2.8). The table holds preferences H, and softmax makes them chances π.

    H(a) += α (r - the average reward) ([a was taken] - π(a))
    """
    H, total = agent.q[step.state], 0.0
    if baseline:
        average[step.state, 0] += (step.reward - average[step.state, 0]) / agent.visits[step.state].sum()
    for arm in agent.actions:
        total += math.exp(H[arm])
    for arm in agent.actions:
        H[arm] += rate * (step.reward - average[step.state, 0]) * ((arm == step.action) - math.exp(H[arm]) / total)
