"""Figure 6.3: interim and asymptotic performance on the cliff.

The mean return of the first 100 episodes over 50,000 runs, and of the first 100,000 over 10 runs, with ε 0.1 and γ 1.
That is about seven billion steps.
"""

from itertools import product

import numpy as np

import tabrl
from tabrl.experiments.book import Page

ALPHAS = np.arange(1, 11) / 10
CHECKED = [0, 4, 8, 9]  # the places of α = 0.1, 0.5, 0.9 and 1
# The returns there, and their tolerances. Interim references come from 1,000 runs, whose own error is most of it.
EXPECTED = {
    ("sarsa", "interim"): ([-139.6, -71.3, -68.6, -72.4], [0.76, 0.91, 1.2, 1.4]),
    ("sarsa", "asymptotic"): ([-22.0, -27.03, -84.15], [0.25, 0.45, 2.1]),
    ("q-learning", "interim"): ([-149.8, -80.9, -73.2, -74.8], [1.1, 0.91, 0.91, 0.98]),
    ("q-learning", "asymptotic"): ([-50.92, -50.81, -50.79, -50.99], [0.6, 0.6, 0.6, 0.62]),
    ("expected-sarsa", "interim"): ([-134.3, -56.3, -45.4, -44.0], [0.84, 0.48, 0.41, 0.4]),
    ("expected-sarsa", "asymptotic"): ([-20.86, -20.74, -20.73, -20.76], [0.15, 0.22, 0.16, 0.15]),
}


def draw(page: Page) -> None:
    world = tabrl.world("cliff", gamma=1, time_limit=10**9)  # the book never cuts an episode short
    studies = {
        "interim": (100, page.sample(50_000, reference_runs=1000)),
        "asymptotic": (100_000, page.sample(10, reference_runs=10, quick=1)),
    }
    returns: dict[tuple[str, str], list[float]] = {curve: [] for curve in EXPECTED}
    for alpha, (agent, study) in page.each(list(product(ALPHAS, EXPECTED))):
        episodes, sample = studies[study]
        result = tabrl.train(world, agent, alpha=alpha, episodes=episodes, **sample.options)
        returns[agent, study].append(result.returns.mean())

    ax = page.axes(size=(8, 5.4))
    for number, ((agent, study), (expected, within)) in enumerate(EXPECTED.items()):
        curve, checked = np.array(returns[agent, study]), CHECKED[: len(expected)]
        ax.plot(
            ALPHAS, curve, "o-" if study == "asymptotic" else "x:", color=f"C{number // 2}", label=f"{agent}, {study}"
        )
        studies[study][1].check(
            f"{agent}, {study}, at α = {ALPHAS[checked].tolist()}", curve[checked], expected, within
        )
    ax.set(xlabel="α", ylabel="return per episode", xticks=ALPHAS, xlim=(0.08, 1.02), ylim=(-160, 0))
    ax.legend(loc="lower center", ncols=2)
    page.note(
        f"At α 1, Sarsa's asymptotic return is off the chart, at {returns['sarsa', 'asymptotic'][-1]:,.0f}. "
        "Its reference, about -1,040, rests on only three runs, so it is not checked."
    )
