"""Figure 7.2 (Example 7.1): n-step TD on the 19-state random walk.

An n between one step and the whole episode learns fastest.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.walks import study

# For each n: the best α, the error there, and its tolerance
EXPECTED = {
    1: (0.8, 0.345, 0.0078),
    2: (0.6, 0.276, 0.017),
    4: (0.4, 0.263, 0.020),
    8: (0.25, 0.276, 0.021),
    16: (0.15, 0.311, 0.020),
    32: (0.08, 0.360, 0.019),
    64: (0.06, 0.417, 0.022),
    128: (0.03, 0.459, 0.021),
    256: (0.02, 0.483, 0.020),
    512: (0.02, 0.488, 0.022),
}


def draw(page: Page) -> None:
    study(page, "n-step-td", "n", EXPECTED)
