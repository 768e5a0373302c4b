"""The many-armed bandit (Sutton & Barto, 2.3)."""

import numpy as np

from tabrl.model import MDP
from tabrl.model.checks import whole
from tabrl.model.limits import check_size
from tabrl.worlds.registry import register


@register("bandit")
def bandit(arms: int = 10, mean: float = 0.0, problems: int = 1, seed: int = 0) -> MDP:
    """Pull one of ten arms. Each pays its own mean, drawn once from the seed, plus unit Gaussian noise.

    With several problems, each is a state with arms of its own, and an episode pulls one arm of each in turn.
    """
    arms, problems = whole("arms", arms, 1), whole("problems", problems, 1)
    pairs = problems * arms
    check_size("bandit", problems, arms, pairs)
    following = np.repeat(np.arange(1, problems + 1) % problems, arms)
    return MDP(
        n_actions=arms,
        first=np.arange(pairs + 1),
        probability=np.ones(pairs),
        next_state=following,
        reward=np.random.default_rng(whole("seed", seed, 0)).normal(mean, size=pairs),
        noise=np.ones(pairs),
        terminated=following == 0,
        start=np.eye(1, problems)[0],
        gamma=0.0,
    )
