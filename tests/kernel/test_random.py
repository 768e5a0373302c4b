import numpy as np
from scipy import stats

from tabrl.kernel import kernel
from tabrl.kernel.random import below, draw, fraction, gaussian, seed_streams

SOURCE = np.dtype([("stream", np.uint64)])


@kernel
def fill(sources, out):
    for i in range(len(out)):
        source = sources[i % len(sources)]
        bits = draw(source)
        out[i, 0], out[i, 1], out[i, 2] = fraction(bits), below(bits, 7), gaussian(source)


def test_is_splitmix64():
    source = np.array([(1234567,)], SOURCE).view(np.recarray)[0]
    with np.errstate(over="ignore"):
        assert [draw(source), draw(source)] == [6457827717110365317, 3203168211198807973]


def test_numbers_are_independent_within_a_run_and_across_runs():
    for runs in (1, 20_000):
        out = np.empty((20_000, 3))
        fill(seed_streams(0, range(runs)).view(SOURCE).view(np.recarray), out)
        assert stats.kstest(out[:, 0], "uniform").pvalue > 0.001
        assert stats.kstest(out[:, 2], "norm").pvalue > 0.001
        assert stats.chisquare(np.histogram2d(out[:, 0], out[:, 1], bins=7)[0].ravel()).pvalue > 0.001
        assert abs(np.corrcoef(out[1:, 0], out[:-1, 0])[0, 1]) < 0.025
