"""The exact answer that a run is shown against, and the colour scales that come from it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tabrl import views
from tabrl.planning import Solution, evaluate
from tabrl.training import Result
from tabrl.training.plots import references


class Truth:
    """It depends on the world and the settings alone, so colours mean the same all through a run."""

    def __init__(self, best: Solution, result: Result) -> None:
        self.world, self.settings, self._result = best.world, result.settings, result
        self.exact = best
        if result.setup.about.predicts:
            followed = evaluate(self.world, result.setup.tables["policy"], best.gamma)
            self.exact = replace(best, values=followed.values)

    @cached_property
    def references(self) -> dict[str, float]:
        return references(self._result.summary)

    def scale(self, layer: str) -> tuple[float, float]:
        match layer:
            case "visits":
                return 0, self.settings.budget
            case "traces":
                return 0, 1
            case "error":
                return 0, float(np.ptp(self._value_scale))
        return self._q_scale if layer == "q" else self._value_scale

    @cached_property
    def _value_scale(self) -> tuple[float, float]:
        return views.scale_holding(self.settings.initial or 0.0, self.world, values=self.exact.values)

    @cached_property
    def _q_scale(self) -> tuple[float, float]:
        return views.scale_holding(self.settings.initial or 0.0, self.world, q=self.exact.q, layer="q")
