"""Turning an environment's observations into state numbers. These run at every step, so they avoid NumPy."""

from collections.abc import Callable
from operator import index
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model.checks import brief

type Encoder = Callable[[Any], int]


def counting_encoder(name: str, shape: tuple[int, ...], starts: tuple[int, ...] = ()) -> Encoder:
    """For a whole number, or several: their place in a table of this shape, whose axes begin at `starts`."""
    axes = list(zip(starts or (0,) * len(shape), shape, strict=True))
    first, count = axes[0]
    ranges = ", ".join(f"{start} to {start + size - 1}" for start, size in axes)

    def encode_several(observation: Any) -> int:
        state = 0
        try:
            for value, (start, size) in zip(observation, axes, strict=True):
                if not 0 <= (offset := index(value) - start) < size:
                    break
                state = state * size + offset
            else:
                return state
        except TypeError, ValueError:
            pass
        raise outside(name, observation, f"integers, {ranges}")

    def encode_one(observation: Any) -> int:
        try:
            if 0 <= (state := index(observation) - first) < count:
                return state
        except TypeError:
            pass
        return encode_several(observation)

    return encode_one if len(shape) == 1 else encode_several


def position_name(state: int, shape: tuple[int, ...]) -> str:
    return str(state) if len(shape) < 2 else f"({','.join(map(str, np.unravel_index(state, shape)))})"


def outside(name: str, observation: Any, space: str) -> InputError:
    return InputError(
        f"{name} gave the observation {brief(observation)}, which is outside its space ({space}). "
        "Make its observation_space hold all that reset() and step() return."
    )
