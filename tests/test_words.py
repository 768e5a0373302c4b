import math
import shlex
import sys

import pytest

from tabrl.words import listed, literal, many, number, precise, quoted


def test_measured_figures():
    figures = [None, math.nan, -0.0, 0.87412, 999.4, 12345.6, 3e15, -math.inf]
    assert list(map(number, figures)) == ["-", "-", "0", "0.8741", "999.4", "12,346", "3e+15", "-inf"]
    assert number(1234.56, digits=5) == "1234.6"


def test_exact_figures():
    figures = [-0.0, -13.0, 100.0, -7.4581341, 2e-5, -math.inf]
    assert list(map(precise, figures)) == ["0", "-13", "100", "-7.458134", "2e-05", "-inf"]
    assert precise(-13.0, padded=True) == "-13.000000"


def test_counts_and_lists():
    assert [many(count, "run") for count in (0, 1, 1000)] == ["0 runs", "1 run", "1,000 runs"]
    assert [listed("SFG"[:count]) for count in range(4)] == ["", "S", "S and F", "S, F and G"]
    assert listed([1, 2], "or") == "1 or 2"


def test_literals():
    texts = ["8", "TRUE", "[(1, 2)]", "4x4", "a b", ""]
    assert list(map(literal, texts)) == [8, True, [(1, 2)], "4x4", "a b", ""]


@pytest.mark.skipif(sys.platform == "win32", reason="shlex reads POSIX lines")
def test_a_command_reads_back():
    arguments = ["tabrl", "my maze.txt", "$HOME;'"]
    assert shlex.split(quoted(arguments)) == arguments
