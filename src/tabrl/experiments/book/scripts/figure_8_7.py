"""Figure 8.7: expected updates against sample updates.

A pair has b equally likely successors, and its estimate is off by 1. An expected update looks at all b and is then
exact. The average of a few samples removes most of the error much sooner.
"""

import numpy as np

from tabrl.experiments.book import Page

# For each b: a number of samples t, and the error √((b - 1) / bt) after them
EXPECTED = {2: (1, 0.707107), 10: (10, 0.3), 100: (10, 0.314643), 1000: (100, 0.099950), 10_000: (1000, 0.031621)}


def draw(page: Page) -> None:
    random, sample, ax = np.random.default_rng(page.seed), page.sample(2000), page.axes()
    for b, (t, expected) in page.each(EXPECTED.items()):
        looks, squares = np.arange(1, 2 * b + 1), np.zeros(2 * b)
        for _ in range(sample.runs):
            successors = random.normal(size=b)
            squares += (random.choice(successors, 2 * b).cumsum() / looks - successors.mean()) ** 2
        error = np.r_[1, np.sqrt(squares / sample.runs)]
        ax.plot(np.r_[0, looks] / b, error, label=f"sample updates, b = {b:,}")
        # The root mean square of n errors, about Gaussian, has a relative standard error of about 1 / √(2n).
        sample.check(f"b = {b:,}: error at t = {t:,}", error[t], expected, within=4 * expected / np.sqrt(2 * 2000))
    ax.plot([0, 1, 1, 2], [1, 1, 0, 0], color="grey", label="an expected update")
    ax.set(xlabel="successors looked at", ylabel="RMS error", xticks=[0, 1, 2], xticklabels=["0", "b", "2b"])
    ax.legend()
