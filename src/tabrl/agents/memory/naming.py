"""A rule's memory, by argument name, as the flat names under which runs and result files keep its arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np


def arrays_in(memory: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each array of the memory, under a name such as "memory.traces.z"."""
    for name, held in memory.items():
        if isinstance(held, np.ndarray):
            yield f"memory.{name}", held
        else:
            yield from ((f"memory.{name}.{k}", v) for k, v in held._asdict().items() if isinstance(v, np.ndarray))


def rows_in_use(memory: Mapping[str, Any]) -> dict[str, Any]:
    """For each long array of the memory, how much of each row matters."""
    sparing = {name: held.in_use() for name, held in memory.items() if hasattr(held, "in_use")}
    return {f"memory.{name}.{field}": used for name, fields in sparing.items() for field, used in fields.items()}


def with_arrays(memory: Mapping[str, Any], arrays: Mapping[str, Any]) -> dict[str, Any]:
    """The memory, with these arrays in the place of their namesakes."""
    return {
        name: arrays.get(f"memory.{name}", held)
        if isinstance(held, np.ndarray)
        else held._make(arrays.get(f"memory.{name}.{field}", old) for field, old in held._asdict().items())
        for name, held in memory.items()
    }
