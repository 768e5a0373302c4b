"""Exercise 4.7: Jack's car rental with a free shuttle and a parking fee.

One car a night goes to the second lot for nothing, and a lot that keeps over ten cars pays $4.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.rentals import iterate


def draw(page: Page) -> None:
    values, _, changes = iterate(page, free_shuttle=True, parking_fee=4)
    page.check("States changed by each improvement", changes, [382, 274, 108, 5])
    page.check(
        "Value with 0, 10 and 20 cars at each lot", values.diagonal()[::10], [429.9463, 580.9640, 603.5367], 1e-4
    )
