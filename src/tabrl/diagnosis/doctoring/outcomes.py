"""Sums over a model's outcomes, and which of them count as reaching the goal."""

import numpy as np

from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, owners


def expected(world: MDP, by_outcome: Floats) -> Floats:
    """(states, actions): the mean of a number that each outcome has."""
    sums = np.bincount(owners(world.first), world.probability * by_outcome, world.legal.size)
    return np.asarray(sums, np.float64).reshape(world.legal.shape)


def following(world: MDP, values: Floats) -> Floats:
    """For each outcome, the value of the state that it leads to; nothing if the episode ends."""
    return np.where(world.terminated, 0.0, values[world.next_state])


def goals(world: MDP) -> Bools:
    """The endings that pay or, if none does, those that are no hazard."""
    endings = world.terminated if world.hazard is None else world.terminated & ~world.hazard
    paying = endings & (world.reward > 0)
    return paying if paying.any() else endings


def possible_returns(world: MDP, gamma: float) -> tuple[float, float]:
    """The least and the most that any episode could return. Noise counts up to six standard deviations."""

    def most(rewards: Floats) -> float:
        rewards = rewards if world.noise is None else rewards + 6 * world.noise
        each_step, last = (float(rewards[kind].max(initial=0)) for kind in (~world.terminated, world.terminated))
        if gamma < 1:
            return max(each_step / (1 - gamma), last)
        return np.inf if each_step else last

    return 0.0 - most(-world.reward), most(world.reward)
