"""Replacing traces: TD(λ) on the 19-state random walk.

A companion to Figure 12.6 that the 2nd edition does not draw. A visit resets a trace to 1, so none grows large.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.walks import study

# For each λ: the best α, the error there, and its tolerance
EXPECTED = {
    0: (0.8, 0.345, 0.0078),
    0.4: (0.7, 0.273, 0.016),
    0.8: (0.5, 0.247, 0.022),
    0.9: (0.4, 0.256, 0.023),
    0.95: (0.35, 0.273, 0.024),
    0.975: (0.35, 0.297, 0.026),
    0.99: (0.3, 0.325, 0.027),
    1: (0.25, 0.368, 0.029),
}


def draw(page: Page) -> None:
    study(page, "td-lambda", "lam", EXPECTED, traces="replacing")
