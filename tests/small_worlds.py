"""Worlds small enough to work by hand. Most have two actions, so that tests share compiled code."""

import numpy as np

import tabrl


def corridor(rewards, **details):
    """States in a row. Action 0 moves on, for that state's reward, and action 1 stays, for nothing."""
    last = len(rewards) - 1
    table = [[[(1.0, min(s + 1, last), r, s == last)], [(1.0, s, 0.0, False)]] for s, r in enumerate(rewards)]
    return tabrl.MDP.from_table(table, start=0, **{"gamma": 1.0, **details})


def random_world(seed=0, states=5, **details):
    """Random outcomes and rewards, a chance of ending at every step, and one illegal action."""
    rng = np.random.default_rng(seed)

    def outcomes(mean):
        chances = rng.dirichlet([3, 3, 3]) * 0.8
        onward = [(p, rng.integers(states), mean + rng.uniform(-0.3, 0.3), False) for p in chances]
        return [*onward, (0.2, rng.integers(states), mean, True)]

    table = [[outcomes(mean) for mean in rng.permutation([1.0, -0.5])] for _ in range(states)]
    table[1][0] = []
    return tabrl.MDP.from_table(table, start=np.full(states, 1 / states), **{"gamma": 0.8, **details})


def play(world, agent, actions, **options):
    """The table after these actions, learned by the compiled code."""
    stepper = tabrl.Stepper(world, agent, steps=len(actions), **options)
    for action in actions:
        stepper.steer(action)
        stepper.skip(1)
    return stepper.q


def assert_same_runs(one, other):
    for name in ("q", "returns", "lengths", "steps", "hazards"):
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name), err_msg=name)
