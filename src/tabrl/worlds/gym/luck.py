"""Taking charge of all the chance in an environment, so that a seed decides it."""

# ruff: noqa: NPY002

import random
from threading import RLock
from typing import Any

import gymnasium
import numpy as np

from tabrl.worlds.gym.blackbox import Env
from tabrl.worlds.gym.copies import layers

_one_at_a_time = RLock()  # a process has only one of each global generator


class Luck:
    """One run's chance. Many environments draw from the global `random` and `np.random`, which belong to the user.

    Inside `with luck:` those two draw from this run's streams. Outside, they go on as if nothing had been drawn.
    """

    def __init__(self) -> None:
        self._set_aside: tuple[Any, Any] | None = None  # the states of whichever streams are not in use

    def __enter__(self) -> None:
        _one_at_a_time.acquire()
        self._swap()

    def __exit__(self, *_: object) -> None:
        try:
            self._swap()
        finally:
            _one_at_a_time.release()

    def seed(self, env: Env, seed: int) -> None:
        """Seed the generators that `reset(seed=)` may miss. Call it only inside the `with`."""
        seeds, inner = random.Random(seed), env.unwrapped
        held = [inner.np_random, inner.action_space]  # first, because asking for np_random may create it
        held += [*vars(layer).values() for layer in layers(env)]
        for each in held:
            if isinstance(each, np.random.Generator):
                each.bit_generator.state = type(each.bit_generator)(seeds.getrandbits(32)).state
            elif isinstance(each, np.random.RandomState | random.Random | gymnasium.Space):
                each.seed(seeds.getrandbits(32))
        _seed_globals(seed)

    def _swap(self) -> None:
        waiting, self._set_aside = self._set_aside, (random.getstate(), np.random.get_state(legacy=False))
        if waiting:
            random.setstate(waiting[0])
            np.random.set_state(waiting[1])
        else:
            _seed_globals(0)


def _seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
