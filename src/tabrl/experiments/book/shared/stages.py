"""Looking at runs along the way."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

import tabrl
from tabrl.model.arrays import Ints


def stages(world: Any, agent: Any, after: Iterable[int], **options: Any) -> Iterator[tabrl.Result]:
    """The same runs after each of these numbers of episodes. `options` are those of `tabrl.train`."""
    first, *later = after
    result = tabrl.train(world, agent, episodes=first, **options)
    yield result
    for more in np.diff([first, *later]):
        result = result.train_on(episodes=more, progress=False)
        yield result


def log_spaced(decades: int, points: int) -> Ints:
    """Counts from 1 to 10 ** decades, evenly spread on a logarithmic axis, with every power of ten among them."""
    return np.unique(np.logspace(0, decades, decades * points + 1).round().astype(int))
