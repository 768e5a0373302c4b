"""Figure 12.6: TD(λ) on the 19-state random walk.

Accumulating traces match the λ-return at small step sizes, and blow up at large ones.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.walks import UNTRAINED_ERROR, study

# For each λ: the best α, the error there, and its tolerance
EXPECTED = {
    0: (0.8, 0.345, 0.0078),
    0.4: (0.7, 0.272, 0.017),
    0.8: (0.3, 0.262, 0.02),
    0.9: (0.2, 0.289, 0.021),
    0.95: (0.1, 0.335, 0.018),
    0.975: (0.08, 0.379, 0.021),
    0.99: (0.04, 0.432, 0.02),
    1: (0.02, 0.503, 0.027),
}


def draw(page: Page) -> None:
    errors = study(page, "td-lambda", "lam", EXPECTED, traces="accumulating")
    page.check_above("Error with λ = 0.9 and α = 1, which diverges", errors[0.9][1], UNTRAINED_ERROR)
