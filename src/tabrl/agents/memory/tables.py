"""Plain tables, with an entry for each entry of Q."""

from typing import Annotated

import numpy as np

from tabrl.agents.memory.sizes import Sizes
from tabrl.model.arrays import Floats


def zeros(sizes: Sizes) -> Floats:
    return np.zeros((sizes.runs, *sizes.first_q.shape))


def like_q(sizes: Sizes) -> Floats:
    return np.tile(sizes.first_q, (sizes.runs, 1, 1))


def two_like_q(sizes: Sizes) -> Floats:
    return np.tile(sizes.first_q, (sizes.runs, 2, 1, 1))


Table = Annotated[Floats, zeros]  # starts at zero
QTable = Annotated[Floats, like_q]  # starts as Q does: at the initial value, with -inf for illegal actions
TwoQTables = Annotated[Floats, two_like_q]  # (2, states, actions)
