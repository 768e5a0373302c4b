"""Figure 12.8: true online TD(λ) on the 19-state random walk.

Dutch traces give exactly the online λ-return algorithm, at the cost of TD(λ).
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.walks import study

# For each λ: the best α, the error there, and its tolerance
EXPECTED = {
    0: (0.8, 0.345, 0.0078),
    0.4: (0.7, 0.272, 0.016),
    0.8: (0.4, 0.253, 0.022),
    0.9: (0.25, 0.276, 0.022),
    0.95: (0.2, 0.314, 0.024),
    0.975: (0.1, 0.359, 0.022),
    0.99: (0.06, 0.415, 0.023),
    1: (0.02, 0.488, 0.022),
}


def draw(page: Page) -> None:
    study(page, "td-lambda", "lam", EXPECTED, traces="true-online")
