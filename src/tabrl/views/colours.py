"""Every colour in a picture. Series take Okabe and Ito's colour-blind-safe hues; ramps darken steadily."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tabrl.model import Cell
from tabrl.model.arrays import Floats

type Pixels = NDArray[np.uint8]  # the last axis is red, green, blue

PAPER = "#ffffff"
INK = "#1b1f24"
FAINT = "#667080"
RULE = "#cdd3da"
UNKNOWN = "#e3dfd5"
ROUTE = "#f5b041"
AGENT = "#cc3d8f"
WARNING = "#d55e00"
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
TERRAIN = {
    Cell.FLOOR: "#f7f8fa",
    Cell.WALL: "#59606b",
    Cell.CLIFF: "#6b2d12",
    Cell.HOLE: "#1b1f24",
    Cell.OBSTACLE: "#fbe0cc",
    Cell.GOAL: "#f0e442",
}
BLUES = ("#f2f7fc", "#b5d4ea", "#5ba0d0", "#1c64a8", "#0b3470")
GREENS = ("#eef8f2", "#a9dcc6", "#4fb39a", "#137a6e", "#06433f")
PURPLES = ("#f8f3fa", "#d6c2e6", "#a884cc", "#7145a3", "#3d1466")
ACTIONS = ("#9ecdf0", "#f8cf8a", "#8fd9c0", "#ecc0da", "#f6f0a6", "#c4c8ce")


def rgb(*colours: str) -> Pixels:
    return np.frombuffer(bytes.fromhex("".join(colours).replace("#", "")), np.uint8).reshape(-1, 3)


INKS = rgb(PAPER, INK)
BRIGHTNESS = np.array([0.3, 0.59, 0.11])  # of red, green and blue, to the eye


def code(pixel: Pixels) -> str:
    return f"#{pixel.tobytes().hex()}"


def ink_on(background: Pixels) -> Pixels:
    """Black or white, whichever reads better on each colour."""
    return np.asarray(INKS[(background @ BRIGHTNESS > 128).astype(int)])


@dataclass(frozen=True)
class Scale:
    """How numbers become colours. Numbers beyond either end take that end's colour."""

    title: str
    low: float
    high: float
    ramp: tuple[str, ...]
    logarithmic: bool
    amount: bool = False  # where there is no number, it is zero and not unknown

    def colours(self, numbers: Floats) -> Pixels:
        above, whole = numbers.clip(self.low, self.high) - self.low, self.high - self.low or 1.0
        return self.blend(np.log1p(above) / np.log1p(whole) if self.logarithmic else above / whole)

    def blend(self, shares: Floats) -> Pixels:
        """The colours at so many shares of the way along the ramp."""
        return shades(self.ramp).take((255 * shares).round().astype(int), axis=0)


@cache
def shades(ramp: tuple[str, ...]) -> Pixels:
    steps, stops = np.linspace(0, 1, 256), np.linspace(0, 1, len(ramp))
    return np.stack([np.interp(steps, stops, channel) for channel in rgb(*ramp).T], axis=-1).astype(np.uint8)


def for_actions(count: int) -> tuple[str, ...]:
    """A hue for each of a few actions. Many are usually amounts, such as stakes, and so take a ramp."""
    if count <= len(ACTIONS):
        return ACTIONS[:count]
    return tuple(map(code, shades(PURPLES)[np.linspace(20, 255, count).astype(int)]))


def span(numbers: Floats) -> tuple[float, float]:
    """The range to colour, less any few numbers so low (a fall from the cliff) that they would flatten the rest."""
    finite = numbers[np.isfinite(numbers)].clip(-1e300, 1e300)  # so that differences cannot overflow
    if not finite.size:
        return 0.0, 0.0
    quartile, high = np.quantile(finite, 0.25), finite.max()
    usual = finite[finite >= quartile - 3 * (high - quartile)] if high > quartile else finite
    return float(usual.min()), float(high)
