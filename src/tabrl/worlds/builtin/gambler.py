"""The gambler's problem (Sutton & Barto, Example 4.3)."""

import numpy as np

from tabrl.model import MDP
from tabrl.model.arrays import offsets
from tabrl.model.checks import number, whole
from tabrl.model.limits import check_size
from tabrl.worlds.registry import register


@register("gambler")
def gambler(goal: int = 100, heads: float = 0.4) -> MDP:
    """Bet on coin flips until the money is gone, or reaches the goal and pays 1.

    The state is the capital and the action is the stake. A stake of 0 would never end the game, so it is illegal.
    """
    goal, heads = whole("goal", goal, 2), number("heads", heads, 0, 1)
    check_size("gambler", goal + 1, goal // 2 + 1)
    capitals, stakes = np.ogrid[: goal + 1, : goal // 2 + 1]
    legal = (stakes >= 1) & (stakes <= np.minimum(capitals, goal - capitals))
    capital, stake = legal.nonzero()
    after = np.column_stack([capital + stake, capital - stake]).ravel()
    return MDP(
        n_actions=legal.shape[1],
        first=offsets(2 * legal.ravel()),
        probability=np.tile([heads, 1 - heads], len(stake)),
        next_state=after,
        reward=(after == goal).astype(float),
        terminated=(after == 0) | (after == goal),
        start=legal.any(axis=1) / (goal - 1),
        gamma=1.0,
        action_names=tuple(f"stake {stake}" for stake in range(legal.shape[1])),
    )
