"""Figure 2.3: optimistic initial values.

With α 0.1, a greedy player who expects 5 from every arm tries them all. Step 11 is its first real choice.
"""

from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.testbed import LATE, STEPS, pull_arms


def draw(page: Page) -> None:
    sample = page.sample(2000, reference_runs=10_000)
    optimistic = pull_arms(sample, alpha=0.1, epsilon=0, initial=5).best_arm
    realistic = pull_arms(sample, alpha=0.1, epsilon=0.1).best_arm

    ax = page.axes()
    ax.plot(STEPS, optimistic, label="optimistic and greedy: Q₁ = 5, ε = 0")
    ax.plot(STEPS, realistic, label="realistic and ε-greedy: Q₁ = 0, ε = 0.1")
    ax.set(xlabel="step", ylabel="% best arm", ylim=(0, 100))
    ax.legend(loc="lower right")

    sample.check("Optimistic: % best arm in steps 901-1000", optimistic[LATE].mean(), 85.4, within=3.2)
    sample.check("Realistic: % best arm in steps 901-1000", realistic[LATE].mean(), 75.4, within=3.1)
    sample.check("Optimistic: the spike at step 11", optimistic[10], 43.2, within=4.9)
