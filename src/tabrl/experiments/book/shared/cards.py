"""Blackjack as the book draws it: 200 states, by usable ace, player's sum and dealer's card."""

from typing import Any

import numpy as np

SHAPE = (32, 11, 2)
STICK, HIT = 0, 1
STICK_ON_20 = [HIT if 12 <= total < 20 else STICK for total, _, _ in np.ndindex(SHAPE)]
HANDS = ("no usable ace", "usable ace")


def charts(by_state: Any) -> Any:
    """(usable ace, sum from 12, dealer's card from ace)"""
    return np.reshape(by_state, SHAPE)[12:22, 1:].transpose(2, 0, 1)


def paint(ax: Any, chart: Any, title: str, cmap: Any = "RdBu", vmin: float = -1) -> Any:
    ax.set(title=title, xlabel="dealer shows", ylabel="player's sum", yticks=range(12, 22))
    ax.set_xticks(range(1, 11), ["A", *map(str, range(2, 11))])
    return ax.imshow(chart, origin="lower", extent=(0.5, 10.5, 11.5, 21.5), cmap=cmap, vmin=vmin, vmax=1)
