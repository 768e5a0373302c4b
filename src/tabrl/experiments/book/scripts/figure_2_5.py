"""Figure 2.5: the gradient bandit, with and without a baseline.

The arms' means are near 4. The baseline is the average of all rewards so far, the latest included.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.testbed import LATE, STEPS, gradient_bandit, pull_arms

# For each α and baseline: the late percentage of best-arm pulls, and its tolerance
EXPECTED = {(0.1, True): (85.1, 3.4), (0.4, True): (72.6, 4.6), (0.1, False): (49.4, 5.1), (0.4, False): (26.7, 4.6)}


def draw(page: Page) -> None:
    sample, ax = page.sample(2000, reference_runs=6000), page.axes()
    for (alpha, baseline), (expected, within) in page.each(EXPECTED.items()):
        best_arm = pull_arms(sample, gradient_bandit, mean=4, rate=alpha, baseline=baseline).best_arm
        label = f"α = {alpha}, {'with' if baseline else 'no'} baseline"
        ax.plot(STEPS, best_arm, label=label)
        sample.check(f"{label}: % best arm in steps 901-1000", best_arm[LATE].mean(), expected, within)
    ax.set(xlabel="step", ylabel="% best arm", ylim=(0, 100))
    ax.legend(loc="lower right", ncols=2)
