"""The world that fools a maximum (Sutton & Barto, Example 6.7)."""

import numpy as np

from tabrl.model import MDP
from tabrl.model.arrays import offsets
from tabrl.model.checks import whole
from tabrl.worlds.registry import register


@register("maximization-bias")
def maximization_bias(bets: int = 10) -> MDP:
    """From A, action 1 (right) ends with 0. Action 0 (left) leads to B, whose noisy bets each lose 0.1 on average."""
    bets = whole("bets", bets, 2, 1_000_000)
    is_bet = np.arange(2 + bets) >= 2
    return MDP(
        n_actions=bets,
        first=offsets(np.r_[1, 1, np.zeros(bets - 2, int), np.ones(bets, int)]),
        probability=np.ones(2 + bets),
        next_state=np.r_[1, 0, np.ones(bets, int)],
        reward=np.where(is_bet, -0.1, 0.0),
        noise=is_bet.astype(float),
        terminated=np.arange(2 + bets) > 0,
        start=np.array([1.0, 0.0]),
        gamma=1.0,
        state_names=("A", "B"),
    )
