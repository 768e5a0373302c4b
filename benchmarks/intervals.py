"""How often the 95% interval of a mean holds the true mean: ours against Student's. It takes about a minute."""

import numpy as np
from scipy import stats

import tabrl
from tabrl.training.statistics import Interval

POPULATION = 20_000  # runs, whose mean stands for the true one
TRIALS = 2000
SIZES = (30, 100, 1000)
AGENTS = ("sarsa:alpha=0.1", "sarsa:alpha=0.5", "sarsa:alpha=0.5,epsilon=0.05", "sarsa:alpha=0.3,epsilon=0.05")


def coverage(population, size, random):
    truth, samples = population.mean(), random.choice(population, (TRIALS, size))
    ours = np.mean([each.low <= truth <= each.high for each in map(Interval.of, samples)])
    students = np.mean(stats.ttest_1samp(samples, truth, axis=1).pvalue > 0.05)
    return f"{size:,} runs {ours:.0%} ({students:.0%})"


def main():
    print("Coverage of the online return's interval on the cliff, with Student's in brackets:")
    random = np.random.default_rng(0)
    for agent in AGENTS:
        (row,) = tabrl.sweep("cliff", agent, runs=POPULATION, progress=False).rows
        print(f"  {agent}:", ", ".join(coverage(row.figures(), size, random) for size in SIZES))


if __name__ == "__main__":
    main()
