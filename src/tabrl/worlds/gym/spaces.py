"""From an observation space to axes, choosing bins and bounds where the user gives none."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from tabrl.errors import InputError
from tabrl.model.arrays import Floats
from tabrl.model.checks import brief
from tabrl.worlds.gym.axes import Axis, read
from tabrl.worlds.gym.blackbox import Env

MAX_AXES = 32
MAX_COUNTED = 1_000  # a Box of whole numbers with a wider range is binned
UNBOUNDED = 1e6  # environments write "no bound" as infinity or as a huge number
DEFAULT_STATES = 1_500  # about what a thousand episodes can fill
MAX_DEFAULT_BINS = 20
SURVEY_STEPS = 3_000


class Part(NamedTuple):
    path: tuple[int | str, ...]
    low: float
    high: float
    counted: bool


def axes_of(name: str, env: Env, bins: Any, bounds: Any) -> tuple[Axis, ...]:
    parts = list(_parts(name, env.observation_space, (), count_boxes=bins is None and bounds is None))
    if not 0 < len(parts) <= MAX_AXES:
        raise _too_many(name, len(parts))
    binned = [part for part in parts if not part.counted]
    if not binned and (bins is not None or bounds is not None):
        raise InputError(f"{name} has no continuous observations, so bins and bounds do not apply. Leave them out.")
    axes = {part.path: Axis(part.path, int(part.high - part.low) + 1, part.low) for part in parts if part.counted}
    if binned:
        sizes = _each("bins", _default_bins(len(binned)) if bins is None else bins, len(binned))
        for part, size, (low, high) in zip(binned, sizes, _bounds(env, binned, bounds), strict=True):
            axes[part.path] = Axis(part.path, size, low, high)
    return tuple(axes[part.path] for part in parts)


def _parts(name: str, space: Any, path: tuple[int | str, ...], count_boxes: bool) -> Iterator[Part]:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for key, inner in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _parts(name, inner, (*path, key), count_boxes)
        return
    if isinstance(space, spaces.Box):
        low, high = space.low, space.high
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        low = np.asarray(space.start, np.int64)
        high = low + (space.n if isinstance(space, spaces.Discrete) else space.nvec) - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    else:
        raise InputError(f"{name} observes {brief(space)}, which cannot index a table. Wrap it to give numbers.")
    if low.size > MAX_AXES:
        raise _too_many(name, low.size)
    for index in np.ndindex(low.shape):
        least, most = float(low[index]), float(high[index])
        small_integers = count_boxes and low.dtype.kind in "iu" and most - least < MAX_COUNTED
        yield Part((*path, *index), least, most, small_integers or not isinstance(space, spaces.Box))


def _too_many(name: str, count: int) -> InputError:
    return InputError(f"{name} observes {count:,} numbers, and a table takes 1 to {MAX_AXES}. Wrap it to keep a few.")


def _default_bins(dimensions: int) -> int:
    """An even number, so that a bin's edge falls on zero."""
    return min(MAX_DEFAULT_BINS, 2 * max(1, round(math.pow(DEFAULT_STATES, 1 / dimensions) / 2)))


def _each(option: str, given: Any, count: int) -> list[Any]:
    values = list(given) if isinstance(given, list | tuple | np.ndarray) else [given] * count
    if len(values) != count:
        raise InputError(f"{option} has {len(values)} entries. Give one for each of the {count} continuous numbers.")
    return values


def _bounds(env: Env, parts: list[Part], given: Any) -> list[Any]:
    """Each part's bounds: the user's, else the space's, else the range that random play covers."""
    pairs = [given] * len(parts) if _is_pair(given) else _each("bounds", given, len(parts))
    if not all(pair is None or _is_pair(pair) for pair in pairs):
        raise InputError(f"bounds must be a (low, high) or None for each number, not {brief(given)}.")
    known = np.array([(part.low, part.high) for part in parts])
    if (is_open := (np.abs(known) >= UNBOUNDED) & [[pair is None] for pair in pairs]).any():
        known = np.where(is_open, _survey(env, parts), known)
    defaults = [(low, high if high > low else low + 1) for low, high in known.tolist()]
    return [default if pair is None else tuple(map(float, pair)) for pair, default in zip(pairs, defaults, strict=True)]


def _is_pair(given: Any) -> bool:
    return isinstance(given, list | tuple | np.ndarray) and len(given) == 2 and all(isinstance(x, Real) for x in given)


def _survey(env: Env, parts: list[Part]) -> Floats:
    """The range of nearly all observations under random play, centred on zero where it spans zero."""
    paths, space = [part.path for part in parts], env.action_space
    assert isinstance(space, spaces.Discrete)
    seen = [read(env.reset(seed=0)[0], paths)]
    for action in (space.start + np.random.default_rng(0).integers(space.n, size=SURVEY_STEPS)).tolist():
        observation, _, terminated, truncated, _ = env.step(action)
        seen.append(read(env.reset()[0] if terminated or truncated else observation, paths))
    low, high = np.percentile(seen, [1, 99], axis=0)
    reach = np.maximum(-low, high)
    return np.where(low * high < 0, [-reach, reach], [low, high]).T
