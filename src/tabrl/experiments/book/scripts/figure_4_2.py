"""Figure 4.2 (Example 4.2): policy iteration on Jack's car rental.

Starting from "move no cars", evaluate the policy exactly and make it greedy, until it stays the same.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.rentals import iterate


def draw(page: Page) -> None:
    values, moves, changes = iterate(page)
    page.check("States changed by each improvement", changes, [318, 272, 79, 8])
    page.check(
        "Value with 0, 10 and 20 cars at each lot", values.diagonal()[::10], [421.4141, 574.9483, 636.9896], 1e-4
    )
    page.check("Cars moved when only the first lot is full, and only the second", [moves[20, 0], moves[0, 20]], [5, -4])
