"""Figure 8.5 (Example 8.3): the shortcut maze.

After 3,000 steps a shortcut opens, and only Dyna-Q+ goes to look. Both use α 1 and 50 planning steps; κ is 0.001.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.changing import race

MOST_BY_THE_LONG_WAY = 62  # goals in 1,000 steps


def draw(page: Page) -> None:
    sample, drawn = page.sample(400, reference_runs=600), page.sample(20)  # the book's 20 runs tell little
    plain, plus = race(sample, drawn, "shortcut-maze", change_at=3000, steps=6000, planning=50, kappa=1e-3)
    for name, goals, expected, within, share in ("Dyna-Q", plain, 286.4, 8.0, 0.0033), ("Dyna-Q+", plus, 364.2, 2.1, 1):
        took_shortcut = goals[:, 6000] - goals[:, 5000] > MOST_BY_THE_LONG_WAY
        sample.check(f"{name}: goals in 6,000 steps", goals[:, -1].mean(), expected, within)
        sample.check_share(f"{name}: share of runs that take the shortcut", took_shortcut.mean(), share)
