"""A measured number beside the one that it should be."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

LISTED = 12  # a longer row of numbers is shown by its worst one


@dataclass(frozen=True)
class Check:
    what: str
    measured: str
    expected: str
    holds: bool


def near(what: str, measured: ArrayLike, expected: ArrayLike, within: ArrayLike) -> Check:
    """It holds if every number is within its tolerance. NaN never is."""
    found, wanted = np.asarray(measured, float).ravel(), np.asarray(expected, float).ravel()
    if np.shape(measured) != np.shape(expected):
        return Check(what, _listed(found[:LISTED]), f"{_listed(wanted[:LISTED])} (another shape)", holds=False)
    margins = np.broadcast_to(np.asarray(within, float), np.shape(expected)).ravel()
    excess = np.nan_to_num(abs(found - wanted) - margins, nan=np.inf)
    if len(found) > LISTED:
        what, worst = f"{what} (the worst of {len(found)})", [excess.argmax()]
        found, wanted, margins = found[worst], wanted[worst], margins[worst]
    # Show about one digit more than the tolerance can tell apart.
    decimals = int(np.clip(1 - np.floor(np.log10(margins.min() or 1e-6)), 0, 6))
    if (margins == margins[0]).all():
        told = _listed(wanted, decimals) + (f" ± {_listed(margins[:1], decimals)}" if margins[0] else "")
    else:
        told = ", ".join(_listed(pair, decimals, " ± ") for pair in zip(wanted, margins, strict=True))
    return Check(what, _listed(found, decimals), told, bool((excess <= 0).all()))


def above(what: str, measured: float, limit: float) -> Check:
    return Check(what, _listed([measured], 3), f"above {_listed([limit], 3)}", bool(measured > limit))


def _listed(numbers: Any, decimals: int = 6, between: str = ", ") -> str:
    rounded = (round(float(each), decimals) + 0.0 for each in numbers)  # adding 0.0 turns -0 into 0
    return between.join(np.format_float_positional(each, trim="-") for each in rounded)
