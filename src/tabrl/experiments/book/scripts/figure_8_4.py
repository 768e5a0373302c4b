"""Figure 8.4 (Example 8.2): the blocking maze.

After 1,000 steps the short way closes and a longer one opens. Both agents use α 1 and 10 planning steps; κ is 0.0001.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.changing import race


def draw(page: Page) -> None:
    sample, drawn = page.sample(400, reference_runs=600), page.sample(20)  # the book's 20 runs tell little
    plain, plus = race(sample, drawn, "blocking-maze", change_at=1000, steps=3000, planning=10, kappa=1e-4)
    stuck = (plain[:, 3000] == plain[:, 2000]).mean()

    sample.check("Dyna-Q: goals in 3,000 steps", plain[:, -1].mean(), 72.0, within=9.6)
    sample.check("Dyna-Q+: goals in 3,000 steps", plus[:, -1].mean(), 133.3, within=3.6)
    sample.check_share("Dyna-Q: share of runs with no goal in the last 1,000 steps", stuck, 0.597)
    page.note(
        f"The book says that both agents find the new way. Here {stuck:.0%} of Dyna-Q's runs reach no goal at all in "
        "the last 1,000 steps. Its text gives no α, κ or number of planning steps for this maze."
    )
