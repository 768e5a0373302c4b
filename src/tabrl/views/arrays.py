"""Reading the plain arrays that callers bring, and writing their numbers short."""

import itertools
import re
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from tabrl.errors import InputError
from tabrl.model import Layout
from tabrl.model.arrays import Bools, Floats, Ints


class World(Protocol):
    """What a view needs of a world. An `MDP` has it, and so has an environment with no model."""

    @property
    def n_states(self) -> int: ...
    @property
    def n_actions(self) -> int: ...
    @property
    def layout(self) -> Layout | None: ...
    @property
    def legal(self) -> Bools: ...
    def state_name(self, state: int) -> str: ...
    def action_name(self, action: int) -> str: ...


def floats(name: str, array: ArrayLike) -> Floats:
    try:
        return np.asarray(array, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a number or an array of numbers, with rows of one length.") from error


def shaped(name: str, array: ArrayLike, *shapes: tuple[int, ...]) -> Floats:
    numbers = floats(name, array)
    if numbers.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise InputError(f"{name} has shape {numbers.shape}, but this world needs {wanted}. Pass one run's table.")
    return numbers


def indices(name: str, array: ArrayLike, count: int) -> Ints:
    numbers = floats(name, array).ravel()
    wrong = numbers[~((numbers >= 0) & (numbers < count) & (numbers == np.floor(numbers)))]
    if wrong.size:
        raise InputError(f"{name} holds {wrong[0]:g}. Use whole numbers from 0 to {count - 1}.")
    return numbers.astype(np.int64)


def read_q(world: World, q: ArrayLike) -> Floats:
    """A Q table with -inf for each illegal action, whatever it held there."""
    table = np.where(world.legal, shaped("q", q, (world.n_states, world.n_actions)), -np.inf)
    return np.asfortranarray(table)  # NumPy works along short rows many times faster in this order


def best_in_rows(table: Floats) -> Bools:
    """Where each row is highest. A row that has diverged has no such place."""
    best = table.max(axis=1, keepdims=True)
    return np.asarray((table == best) & np.isfinite(best))


def read_policy(world: World, policy: ArrayLike) -> Bools:
    """The likeliest actions of a policy given as an action for each state (negative for none), or as a table."""
    table = shaped("policy", policy, (world.n_states,), (world.n_states, world.n_actions))
    if table.ndim == 2:
        return best_in_rows(table) & (table > 0)
    indices("policy", table.clip(min=0), world.n_actions)
    return np.asarray(table[:, None] == np.arange(world.n_actions))


def all_tied(choices: Bools, legal: Bools) -> Bools:
    """The states where there was a choice to make, and none was made."""
    return np.asarray((choices >= legal).all(axis=1) & (legal.sum(axis=1) > 1))


def short(number: float, decimals: int = 2) -> str:
    """A number in about five characters."""
    size = abs(number)
    if not size < 99_999.5 or 0 < size < 0.005:
        return re.sub(r"e\+?(-?)0?", r"e\1", f"{number:.0e}")
    if size >= 99.95 or abs(number - round(number)) < 1e-6:
        return str(round(number))
    return f"{number:.{1 if size >= 9.995 else 2 if size < 1 else decimals}f}"


def round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20... that is at least `least`."""
    return int(next(step * 10**power for power in itertools.count() for step in (1, 2, 5) if step * 10**power >= least))


def printable(text: str) -> str:
    """A name from a user's file, without the control characters that would break a terminal or a page."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 2]}.."
