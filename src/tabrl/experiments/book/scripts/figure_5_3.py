"""Figure 5.3 (Example 5.4): weighted and ordinary importance sampling.

The value of soft 13 against a 2 when sticking on 20 or 21, learned from play by coin flips.
"""

import numpy as np

import tabrl
from tabrl.experiments.book import Page
from tabrl.experiments.book.shared.cards import STICK_ON_20
from tabrl.experiments.book.shared.stages import log_spaced, stages


def draw(page: Page) -> None:
    world, sample = tabrl.world("blackjack", hand=(13, 2, True)), page.sample(100, reference_runs=3000)
    exact, episodes = tabrl.evaluate(world, STICK_ON_20), log_spaced(decades=4, points=20)
    options = {"policy": STICK_ON_20, "behaviour": "random", **sample.options}

    ax, errors = page.axes(), {}
    for sampling in page.each(["ordinary", "weighted"]):
        results = stages(world, "off-policy-mc-prediction", episodes, sampling=sampling, **options)
        curve = [np.mean((result.values @ exact.world.start - exact.start_value) ** 2) for result in results]
        errors[sampling] = dict(zip(episodes, curve, strict=True))
        ax.semilogx(episodes, curve, label=f"{sampling} importance sampling")
    ax.set(xlabel="episodes", ylabel=f"squared error, mean of {sample.runs} runs", ylim=(-0.1, 5))
    ax.legend()

    page.check("The exact value", exact.start_value, -0.277204, within=1e-6)
    sample.check("Weighted: error after 1 episode", errors["weighted"][1], 0.19, within=0.14)
    sample.check("Weighted: error after 100", errors["weighted"][100], 0.0895, within=0.049)
    sample.check("Weighted: error after 10,000", errors["weighted"][10_000], 0.00093, within=0.00056)
    sample.check("Ordinary: error after 10,000", errors["ordinary"][10_000], 0.00101, within=0.00061)
    page.note(
        f"The book gives -0.27726, from a simulation; the exact value is {exact.start_value:.6f}. Ordinary sampling's "
        "early error comes from rare huge weights, so it looks very different from one seed to the next."
    )
