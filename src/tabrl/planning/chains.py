"""The exact worth of policies, by whichever way of solving their equations suits them."""

import numpy as np

from tabrl.errors import InputError
from tabrl.model.arrays import Floats, Ints
from tabrl.planning.dynamics import Dynamics
from tabrl.planning.elimination import PATIENT, Worth, eliminate
lazy from tabrl.planning.sparse import sparse_worth


def worth_of_each(dynamics: Dynamics, chances: Floats, roots: Ints) -> Worth:
    """For `chances` of shape (policies, states, actions). Only states that `roots` lead to are sure to be filled."""
    worth, done = eliminate(dynamics, chances, roots)
    for run in np.flatnonzero(~done):
        worth.values[run], worth.sizes[run], worth.loops[run] = _entangled_worth(dynamics, chances[run], roots)
    return worth


def _entangled_worth(dynamics: Dynamics, chances: Floats, roots: Ints) -> Worth:
    try:
        return sparse_worth(dynamics, chances, roots)
    except FloatingPointError:
        (values, sizes, loops), done = eliminate(dynamics, chances[np.newaxis], roots, PATIENT)
    if not done[0]:
        raise InputError(
            f"At gamma {dynamics.gamma:.15g}, a policy's episodes last too long for its values to be worked out in a "
            "world this large. Use a lower gamma, such as 0.999999."
        )
    return Worth(values[0], sizes[0], loops[0])


def worth_of(dynamics: Dynamics, chances: Floats) -> Worth:
    values, sizes, loops = worth_of_each(dynamics, chances[np.newaxis], np.arange(dynamics.n_states))
    return Worth(values[0], sizes[0], loops[0])
