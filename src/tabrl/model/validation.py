"""The checks that let compiled code trust a model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from tabrl.model.mdp import MDP

ARRAY_TYPES = {
    "first": np.int64,
    "probability": np.float64,
    "next_state": np.int32,
    "reward": np.float64,
    "terminated": np.bool_,
    "start": np.float64,
    "noise": np.float64,
    "hazard": np.bool_,
}


def validate(world: MDP) -> None:
    for name, dtype in ARRAY_TYPES.items():
        if (given := getattr(world, name)) is not None:
            array = np.ascontiguousarray(given, dtype).view()
            array.flags.writeable = False
            object.__setattr__(world, name, array)
