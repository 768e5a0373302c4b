"""Figure 2.4: upper confidence bounds.

UCB tries each arm once, takes the best so far at step 11, and then explores again.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.testbed import LATE, STEPS, pull_arms


def draw(page: Page) -> None:
    sample = page.sample(2000, reference_runs=10_000)
    ucb = pull_arms(sample, alpha="1/n", ucb=2).reward
    epsilon_greedy = pull_arms(sample, alpha="1/n", epsilon=0.1).reward

    ax = page.axes()
    ax.plot(STEPS, ucb, linewidth=0.8, label="UCB, c = 2")
    ax.plot(STEPS, epsilon_greedy, linewidth=0.8, label="ε-greedy, ε = 0.1")
    ax.set(xlabel="step", ylabel="average reward")
    ax.legend(loc="lower right")

    sample.check("UCB: reward in steps 901-1000", ucb[LATE].mean(), 1.4885, within=0.06)
    sample.check("ε-greedy: reward in steps 901-1000", epsilon_greedy[LATE].mean(), 1.368, within=0.056)
    sample.check("UCB: reward at steps 11 and 12", ucb[10:12], [1.083, 0.930], within=0.13)
