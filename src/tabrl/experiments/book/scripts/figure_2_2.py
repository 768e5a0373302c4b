"""Figure 2.2: greedy and ε-greedy bandits.

Sample averages on 2,000 ten-armed problems. The greedy player often settles on a poor arm for good.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.testbed import LATE, STEPS, pull_arms

# For each ε: the late reward and its tolerance, then the same for the percentage of best-arm pulls
EXPECTED = {0.1: (1.368, 0.056, 79.6, 2.9), 0.01: (1.320, 0.062, 60.1, 4.7), 0: (1.035, 0.060, 36.8, 4.7)}


def draw(page: Page) -> None:
    sample = page.sample(2000, reference_runs=10_000)
    top, bottom = page.axes(2, 1, size=(8, 7), sharex=True)
    for epsilon, (reward, reward_within, best, best_within) in page.each(EXPECTED.items()):
        curves, label = pull_arms(sample, alpha="1/n", epsilon=epsilon), f"ε = {epsilon}"
        top.plot(STEPS, curves.reward, linewidth=0.8, label=label)
        bottom.plot(STEPS, curves.best_arm)
        sample.check(f"{label}: reward in steps 901-1000", curves.reward[LATE].mean(), reward, reward_within)
        sample.check(f"{label}: % best arm in steps 901-1000", curves.best_arm[LATE].mean(), best, best_within)
    top.set(ylabel="average reward")
    bottom.set(xlabel="step", ylabel="% best arm", ylim=(0, 100))
    top.legend()
