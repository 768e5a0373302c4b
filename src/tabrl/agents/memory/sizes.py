"""What a memory must know to set aside room."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tabrl.model.arrays import Floats


@dataclass(frozen=True)
class Sizes:
    runs: int
    copies: int
    first_q: Floats  # one run's table before it learns
    episode: int  # the most steps that an episode can have
    outcomes: int  # the most distinct transitions that a run can see
    deterministic: bool
    buffer: int

    def zeros(self, *shape: int, dtype: Any = np.float64) -> Any:
        """An array of this shape for each run. One with fields is a record array."""
        array = np.zeros((self.runs, *shape), dtype)
        return array.view(np.recarray) if array.dtype.names else array


def record(**fields: type) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)
