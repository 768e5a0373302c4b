"""Answers that are kept for as long as their world lives. Reports, checkpoints and sweeps ask for them repeatedly."""

from collections.abc import Callable
from functools import lru_cache, wraps
from threading import Lock
from typing import Any, cast
from weakref import WeakKeyDictionary

from tabrl.model.mdp import MDP

MOST_ANSWERS = 8  # for each function and world


def remembered[Function: Callable[..., Any]](function: Function) -> Function:
    """Cache `function(world, *arguments)`. Its answers are shared, so nobody may change them.

    An answer must not refer to the world, which would keep both alive for good.
    """
    shelves: WeakKeyDictionary[MDP, Callable[..., tuple[Lock, list[Any]]]] = WeakKeyDictionary()

    @wraps(function)
    def remembering(world: MDP, *arguments: Any) -> Any:
        shelf = shelves.get(world) or shelves.setdefault(world, lru_cache(MOST_ANSWERS)(lambda *_: (Lock(), [])))
        lock, answer = shelf(*arguments)
        with lock:  # one thread works it out, and the others wait for that
            if not answer:
                answer.append(function(world, *arguments))
        return answer[0]

    return cast("Function", remembering)
