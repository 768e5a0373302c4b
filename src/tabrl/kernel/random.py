"""The random stream: SplitMix64, kept in the `stream` field of a record so that it can be saved and resumed."""

import math
from typing import Any

import numpy as np

from tabrl.kernel.compiler import inline, signed

type Stream = Any  # a record with a uint64 field named `stream`
type Bits = Any  # 64 random bits, or an array of such

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
LOW_HALF = np.uint64(0xFFFFFFFF)
HALF = np.uint64(32)


def seed_streams(seed: int, runs: range) -> Bits:
    """The first state of each run's stream, which depends only on the seed and the run's number."""
    key = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    return scramble(key + np.arange(runs.start, runs.stop, dtype=np.uint64) * GOLDEN)


@inline
def scramble(z: Bits) -> Bits:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def draw(source: Stream) -> Bits:
    """64 bits: enough for one `fraction` and one `below`, which are independent."""
    source.stream += GOLDEN
    return scramble(source.stream)


@inline
def fraction(bits: Bits) -> float:
    """A number in [0, 1), from the high half."""
    return float(signed(bits >> HALF)) * 2.0**-32


@inline
def below(bits: Bits, count: int) -> int:
    """A whole number in [0, count), from the low half."""
    return signed(((bits & LOW_HALF) * np.uint64(count)) >> HALF)


@inline
def gaussian(source: Stream) -> float:
    """A standard normal number, by the Box-Muller transform."""
    radius = math.sqrt(-2.0 * math.log(1.0 - fraction(draw(source))))
    return radius * math.cos(math.tau * fraction(draw(source)))
