"""Reading the plain arrays that callers bring, and writing their numbers short."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from tabrl.errors import InputError
from tabrl.model import Layout
from tabrl.model.arrays import Bools, Floats, Ints

TIE = 1e-12  # values that differ by less than this share of their size differ only by rounding


class World(Protocol):
    """What a view needs of a world. An `MDP` has it, and so has an environment with no model."""

    @property
    def n_states(self) -> int: ...
    @property
    def n_actions(self) -> int: ...
    @property
    def layout(self) -> Layout | None: ...
    def state_name(self, state: int) -> str: ...
    def action_name(self, action: int) -> str: ...


def shaped(name: str, array: ArrayLike, *shapes: tuple[int, ...]) -> Floats:
    numbers = np.asarray(array, dtype=float)
    if numbers.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise InputError(f"{name} has shape {numbers.shape}, but this world needs {wanted}. Pass one run's table.")
    return numbers


def indices(name: str, array: ArrayLike, count: int) -> Ints:
    numbers = np.asarray(array, dtype=float).ravel()
    wrong = numbers[~((numbers >= 0) & (numbers < count) & (numbers == np.floor(numbers)))]
    if wrong.size:
        raise InputError(f"{name} holds {wrong[0]:g}. Use whole numbers from 0 to {count - 1}.")
    return numbers.astype(np.int64)


def greedy(q: Floats) -> Bools:
    """Each state's best actions. A row that has diverged has none."""
    best = q.max(axis=1, keepdims=True)
    best = np.where(np.isfinite(best), best, np.nan)
    return np.asarray(q >= best - TIE * abs(best))


def read_policy(world: World, policy: ArrayLike) -> Bools:
    """The likeliest actions of a policy given as an action for each state (negative for none), or as a table."""
    table = shaped("policy", policy, (world.n_states,), (world.n_states, world.n_actions))
    if table.ndim == 2:
        return greedy(table) & (table > 0)
    indices("policy", table.clip(min=0), world.n_actions)
    return np.asarray(table[:, None] == np.arange(world.n_actions))


def all_tied(choices: Bools, legal: Bools) -> Bools:
    """The states where there was a choice to make, and none was made."""
    return np.asarray((choices >= legal).all(axis=1) & (legal.sum(axis=1) > 1))


def short(number: float) -> str:
    """A number in about five characters."""
    size = abs(number)
    if size >= 99_999.5 or 0 < size < 0.005:
        return f"{number:.0e}".replace("e+0", "e").replace("e-0", "e-").replace("e+", "e")
    return f"{number:.{0 if size >= 99.95 or size == 0 else 1 if size >= 9.995 else 2}f}".replace(
        "-0", "-0" if size else "0"
    )
