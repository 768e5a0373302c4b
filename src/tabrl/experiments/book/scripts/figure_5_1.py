"""Figure 5.1 (Example 5.1): Monte Carlo values of a Blackjack policy.

The player sticks on 20 or 21. Hands with a usable ace are rare, so their estimates stay rough for longer.
"""

import numpy as np

import tabrl
from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.cards import HANDS, STICK_ON_20, charts, paint

# After so many hands: one run's RMS error, and its tolerance
EXPECTED = {10_000: (0.193, 0.071), 500_000: (0.0259, 0.0096)}


def draw(page: Page) -> None:
    exact = tabrl.evaluate("blackjack", STICK_ON_20)
    truth, columns = charts(exact.values), {}
    for hands, (error, within) in EXPECTED.items():
        result = tabrl.train("blackjack", "mc-prediction", policy=STICK_ON_20, episodes=hands, **page.sample(1).options)
        estimate = columns[f"{hands:,} hands"] = charts(result.values[0])
        page.check(f"RMS error after {hands:,} hands", np.sqrt(np.mean((estimate - truth) ** 2)), error, within)

    axes = page.axes(2, 3, size=(12, 7.6))
    for column, (name, values) in enumerate({**columns, "exact": truth}.items()):
        for ace, hand in enumerate(HANDS):
            image = paint(axes[1 - ace, column], values[ace], f"{hand}: {name}")
    page.figure.colorbar(image, ax=axes, shrink=0.6, label="value")

    page.check("Exact value of hard 20 against a 10", truth[0, 8, 9], 0.43496, within=1e-5)
    page.check("Exact return of a hand", exact.start_value, -0.350111, within=1e-6)
    page.note("Soft 21 here is one made by hitting. A natural, which wins unless the dealer has one too, is not drawn.")
