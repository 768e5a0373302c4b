"""The axes along which an environment's observations are counted or binned."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Any

from tabrl.errors import InputError
from tabrl.model.checks import number, whole
from tabrl.model.observations import Encoder, counting_encoder, outside


@dataclass(frozen=True)
class Axis:
    """One number in an observation: whole numbers from `low`, or, if there is a `high`, equal bins between the two."""

    path: tuple[int | str, ...]  # the keys that lead to it
    size: int
    low: float
    high: float | None = None

    def __post_init__(self) -> None:
        vars(self).update(path=tuple(self.path), size=whole("bins", self.size, 1))
        vars(self)["low"] = whole("An axis's start", self.low) if self.high is None else number("A bound", self.low)
        if self.high is not None and not self.low < number("A bound", self.high):
            raise InputError(f"bounds ({self.low:g}, {self.high:g}) must be (low, high), with low below high.")

    def label(self, position: int) -> str:
        """The value at a position; for a bin, its middle."""
        if self.high is None:
            return str(int(self.low) + position)
        return f"{self.low + (position + 0.5) * (self.high - self.low) / self.size:.3g}"


def read(observation: Any, paths: Sequence[tuple[int | str, ...]]) -> list[Any]:
    return [reduce(getitem, path, observation) for path in paths]


def encoder(name: str, axes: Sequence[Axis]) -> Encoder:
    paths = [axis.path for axis in axes]
    if all(axis.high is None for axis in axes):
        encode = counting_encoder(name, tuple(axis.size for axis in axes), tuple(int(axis.low) for axis in axes))
        if paths == [()]:
            return encode
    else:
        encode = _binning_encoder(name, axes)
    if paths == [(index,) for index in range(len(axes))]:
        return encode

    def encode_nested(observation: Any) -> int:
        try:
            return encode(read(observation, paths))
        except LookupError, TypeError:
            raise outside(name, observation, f"{len(axes)} numbers, nested") from None

    return encode_nested


def _binning_encoder(name: str, axes: Sequence[Axis]) -> Encoder:
    """A value beyond the bounds falls in the outermost bin."""
    scales = [(a.low, 1 if a.high is None else a.size / (a.high - a.low), a.size, a.high is not None) for a in axes]

    def encode(observation: Any) -> int:
        state = 0
        try:
            values = observation.tolist() if hasattr(observation, "tolist") else observation
            for value, (low, scale, size, binned) in zip(values, scales, strict=True):
                position = (value - low) * scale
                if not 0 <= position < size:
                    if not binned or position != position:
                        break
                    position = 0 if position < 0 else size - 1
                state = state * size + int(position)
            else:
                return state
        except TypeError, ValueError:
            pass
        raise outside(name, observation, f"{len(axes)} numbers, none of them NaN")

    return encode
