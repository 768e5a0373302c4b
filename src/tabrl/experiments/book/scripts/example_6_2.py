"""Example 6.2: TD and Monte Carlo on a random walk.

Five states, A to E, all first valued at 0.5. The walk starts in the middle, and only the right exit pays 1.
"""

import tabrl
from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.stages import stages

# For each α: the error after 100 episodes, and its tolerance
TD = {0.05: (0.0354, 0.0066), 0.1: (0.0552, 0.0092), 0.15: (0.0706, 0.011)}
MC = {0.01: (0.0971, 0.0094), 0.02: (0.0824, 0.016), 0.03: (0.0934, 0.019), 0.04: (0.107, 0.022)}


def draw(page: Page) -> None:
    world, sample = tabrl.world("random-walk"), page.sample(100, reference_runs=10_000)
    left, right = page.axes(1, 2, size=(11, 4.6))

    truth = tabrl.evaluate(world, "random").values[1:-1]
    page.check("True values, in sixths", 6 * truth, [1, 2, 3, 4, 5], within=1e-6)
    left.plot(list("ABCDE"), truth, "k--", label="true values")
    for result in stages(world, "td-0", [1, 10, 100], alpha=0.1, initial=0.5, **page.sample(1).options):
        left.plot(result.values[0, 1:-1], "o-", label=f"after episode {result.episodes[0]}")
    left.set(title="one run of TD(0), α = 0.1", xlabel="state", ylabel="estimated value", xlim=(-0.2, 4.2))
    left.legend()

    for name, agent, style, expected in ("TD", "td-0", "-", TD), ("MC", "mc-prediction:every_visit=true", "--", MC):
        for alpha, (error, within) in expected.items():
            result = tabrl.train(world, agent, alpha=alpha, initial=0.5, episodes=100, grade_every=1, **sample.options)
            right.plot(result.checkpoints, result.error_curve.mean(axis=0), style, label=f"{name}, α = {alpha}")
            sample.check(f"{name}, α = {alpha}: error after 100 episodes", result.error.mean(), error, within)
    right.set(title=f"mean of {sample.runs} runs", xlabel="episodes", ylabel="RMS error", ylim=(0, 0.25))
    right.legend(ncols=2)
