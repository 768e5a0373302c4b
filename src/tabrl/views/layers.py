"""What the colours of a picture can stand for."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tabrl.errors import InputError, unknown
from tabrl.model.arrays import Bools, Floats
from tabrl.views.colours import BLUES, GREENS, PURPLES, Scale, span


class Exact(Protocol):
    """The right answer, as `tabrl.solve` gives it."""

    @property
    def values(self) -> Floats: ...
    @property
    def q(self) -> Floats: ...
    @property
    def optimal_actions(self) -> Bools: ...


@dataclass(frozen=True)
class Layer:
    title: str
    needs: str  # the arguments of `picture` that it is made from
    ramp: tuple[str, ...] = BLUES
    amount: bool = False  # it counts up from zero, and zero is left blank
    logarithmic: bool = False

    def scale(self, numbers: Floats, limits: tuple[float, float] | None) -> Scale:
        if limits is None:
            low, high = span(numbers)
            limits = (0.0 if self.amount else low), high
        elif not (np.shape(limits) == (2,) and np.isfinite(limits).all() and limits[0] <= limits[1]):
            raise InputError(f"scale is {limits}. Give two finite numbers, the lower first.")
        return Scale(self.title, *limits, self.ramp, self.logarithmic, self.amount)


LAYERS = {
    "values": Layer("value", "q= or values="),
    "q": Layer("Q", "q="),
    "policy": Layer("", "q= or policy="),
    "visits": Layer("visits", "values=, the counts", GREENS, amount=True, logarithmic=True),
    "traces": Layer("trace", "values=, the traces", GREENS, amount=True),
    "error": Layer("value error", "exact=, and q= or values=", PURPLES, amount=True),
    "loss": Layer("value lost", "exact=, and q= or policy=", PURPLES, amount=True),
}


def layer_numbers(
    name: str, q: Floats | None, values: Floats | None, choices: Bools, exact: Exact | None
) -> Floats | None:
    """A number for each state, or for each state and action. None where the layer has no colours."""
    if name not in LAYERS:
        raise unknown("layer", name, LAYERS)
    if values is None and q is not None and name in ("values", "error"):
        values = np.where(np.isneginf(q).all(axis=1), np.nan, q.max(axis=1))
    with np.errstate(invalid="ignore"):  # at γ = 1, exact values can be infinite
        match name:
            case "policy":
                return None
            case "values":
                return values
            case "q" if q is not None:
                return q
            case "visits" | "traces" if values is not None:
                return values
            case "error" if exact is not None and values is not None:
                return np.abs(values - (exact.values if values.ndim == 1 else exact.q))
            case "loss" if exact is not None:
                costs = exact.values[:, None] - exact.q
                return np.asarray(costs.max(axis=1, where=choices & ~exact.optimal_actions, initial=0))
    raise InputError(f'The "{name}" layer needs {LAYERS[name].needs}.')
