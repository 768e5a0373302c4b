"""Rules that users write."""

import pickle
import subprocess
import sys
import textwrap
from collections import namedtuple

import numpy as np
import pytest
from small_worlds import assert_same_runs, corridor, random_world

import tabrl
from tabrl.agents import best_value, move_toward
from tabrl.errors import InputError

WORLD = random_world()
HEAD = """\
import math, random
import numpy as np
from tabrl.agents import *

@algorithm("mine")
def mine(agent, step, counts, bonus=0.5):
"""
FIRST_LINE = 7
SCALE = 1.0


@pytest.fixture
def rule_file(tmp_path):
    def write(body, head=HEAD):
        (path := tmp_path / "my_rule.py").write_text(head + textwrap.indent(body, "    "), encoding="utf-8")
        return str(path)

    return write


def scaled(reward):
    return SCALE * reward


@tabrl.algorithm("scaled-q")
def scaled_q(agent, step):
    future = 0.0 if step.terminated else best_value(agent, step.next_state)
    move_toward(agent, step.state, step.action, scaled(step.reward) + agent.gamma * future)


def test_a_rule_written_with_numpy_matches_the_built_in(rule_file):
    body = """
s, a = step.state, step.action
target = step.reward + agent.gamma * np.max(agent.q[step.next_state]) * (not step.terminated)
agent.q[s][a] += agent.alpha * (target - agent.q[s, a])"""
    mine, built_in = tabrl.compare(WORLD, rule_file(body), "q-learning", runs=3, episodes=100)
    assert_same_runs(mine, built_in)
    update = tabrl.trace(WORLD, rule_file(body), 1).moves[0].updates[0]
    assert update.arithmetic.startswith("+= 0.1 * (")


def test_tables_and_options_of_its_own(rule_file):
    path = rule_file("counts[step.state, step.action] += bonus\nagent.q[step.state, step.action] = counts.sum()")
    assert tabrl.train(WORLD, path, steps=10, runs=2, bonus=3).values.max(axis=1).tolist() == [30, 30]


def test_a_rule_may_make_arrays(rule_file):
    path = rule_file("weights = np.ones(len(agent.actions)) / 4\nagent.q[step.state, step.action] = weights.sum()")
    assert tabrl.train(WORLD, path, steps=10, runs=1).q.max() == 0.5


def test_sound_code_passes_the_checks(rule_file, capfd):
    body = """
if step.terminated:
    reward = i = 5
if step.terminated:
    counts.flat[0] = reward
    print("ends in", step.state)
picked = np.array([2.0 * i for i in range(3)])[np.array([0, 2])]
agent.q[0, 0] = picked.sum() + counts[0, 0] + added(10, by=20)"""
    head = f"def added(x, *, by, and_by=100): return x + by + and_by\n{HEAD}"
    assert tabrl.train(corridor([1, 5]), rule_file(body, head), episodes=1, runs=1).q[0, 0, 0] == 139
    assert capfd.readouterr().out == "ends in 1\n"


def test_a_trace_names_a_slip_too(rule_file):
    with pytest.raises(InputError, match=r"line 7 .*negative"):
        tabrl.trace(WORLD, rule_file("agent.q[0, 0] = agent.q[0, step.action - 2]"), 1)


def test_an_edit_to_the_file_or_its_neighbour_takes_effect_at_once(rule_file, tmp_path):
    for own, imported in [(1, 10), (2, 10), (2, 200)]:
        (tmp_path / "neighbour.py").write_text(f"def amount():\n    return {imported}\n")
        path = rule_file(f"agent.q[0, 0] = {own} + neighbour.amount()", head=f"import neighbour\n{HEAD}")
        assert tabrl.train(WORLD, path, steps=1, runs=1).q[0, 0, 0] == own + imported


def test_a_rule_comes_back_from_the_disk_cache(rule_file):
    path = rule_file("agent.q[0, 0] = np.ones(3).sum()")
    program = f"import tabrl; print(tabrl.train('cliff', {path!r}, steps=1).q[0, 0, 0])"
    assert [subprocess.check_output([sys.executable, "-c", program]).strip() for _ in range(2)] == [b"3.0"] * 2


def test_a_changed_constant_takes_effect_at_once(monkeypatch):
    before = tabrl.train(corridor([1]), scaled_q, runs=1, alpha=1)
    monkeypatch.setitem(globals(), "SCALE", 5.0)
    assert (before.q[0, 0, 0], tabrl.train(corridor([1]), "scaled-q", runs=1, alpha=1).q[0, 0, 0]) == (1, 5)
    with pytest.raises(InputError, match="not the same"):
        before.train_on(episodes=1)


def test_a_saved_result_opens_without_its_rule_and_goes_on_with_it(rule_file, tmp_path, monkeypatch):
    path = rule_file("counts[step.state, step.action] += 1\nagent.q[step.state, step.action] = counts.max()")
    tabrl.train(WORLD, path, steps=20, runs=2).save(tmp_path / "r.npz")
    monkeypatch.delitem(tabrl.agents.catalogue.declared, "mine")
    loaded = tabrl.load(tmp_path / "r.npz")
    assert "mine" in str(loaded)
    with pytest.raises(InputError, match="not built in"):
        loaded.train_on(steps=5)
    assert_same_runs(loaded.train_on(steps=5, agent=path), tabrl.train(WORLD, path, steps=25, runs=2))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("agent.q[step.state + 5, 0] = 1", "past the end"),
        ("agent.q[step.state - 5, 0] = 1", "negative"),
        ("counts[step.state][2] += 1", "past the end"),
        ("x = agent.q[step.action, step.state + 2]", "past the end"),
        ("agent.q[0, 0] = max([agent.q[0, a] for a in range(3)])", "past the end"),
        ("agent.q[0, 0] = counts[0][np.array([0, 10**9])].sum()", "past the end"),
        ("counts.flat[10**9] = 1", "past the end"),
        ("agent.q[0, 0] = max(a for a in agent.actions)", "square brackets"),
        ("agent.q[0, 0] = counts[0]", "cannot hold a whole row"),
        ("x = 0 if step.terminated else counts[0]\nmove_toward(agent, 0, 0, step.reward + x)", "a row, not a number"),
        ("x = step.rewrd", "a step has no rewrd. It has state, action, reward"),
        ("x = agent.Q[0, 0]", "the agent has no Q"),
        ("x = alpha * 2", "alpha is not defined"),
        ("agent.q[step.reward, 0] = 1", "whole number"),
        ("agent.alpha = 0.5", "cannot be assigned to"),
        ("x = open('notes.txt')", "open is not"),
        ("x = best_value(step.state)", "wrong arguments"),
        ("x = 1 + 'a'", "cannot apply add"),
        ("x = (", "never closed"),
    ],
)
def test_a_slip_is_named_with_its_line(rule_file, line, reason):
    with pytest.raises(InputError, match=rf"my_rule.py, line {FIRST_LINE + 1}\b.*{reason}") as caught:
        tabrl.train(WORLD, rule_file(f"y = 1\n{line}"), episodes=5, runs=2)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("agent.q[0, 0] = best_value(agent, step.next_state + 5)", "best_value was given an index that is out of"),
        ("agent.q[0, 0] = 1 / counts[0, 0]", "line 7 .*divides by zero"),
        ("if not step.terminated:\n    x = 1.0\ny = x\nagent.q[0, 0] = y", "line 9 .*x has no value yet"),
        ("agent.q[0, 0] = agent.q[0, step.next_action]", "no next_action when step.terminated"),
        ("def put(s):\n    counts[s, 0] = 1\nput(10**9)", "line 8 .*past the end"),
        ("if not step.terminated:\n    future = 1.0\nagent.q[0, 0] = future", "line 9 .*future has no value yet"),
        ("agent.q[0, 0] = [1.0, 2.0][step.state]", "mine raised IndexError"),
        ("assert step.state < 2, 'too far'", "mine raised AssertionError.*too far"),
        ("agent.q[0, 0] = random.random()", "unrepeatable"),
        ("agent.q[0, 0] = np.random.rand()", "unrepeatable"),
        ("agent.q[step.state, 0] = 1", "illegal action"),
    ],
)
def test_a_slip_never_gives_a_wrong_table(rule_file, line, reason):
    with pytest.raises(InputError, match=reason):
        tabrl.train(WORLD, rule_file(line), episodes=50, runs=2)


@pytest.mark.parametrize(
    "line", ["agent.q[step.state, step.action] = math.nan", "agent.q[0, 0] = 3 * agent.q[0, 0] + 1"]
)
def test_a_table_that_diverges_is_reported_and_not_graded(rule_file, line):
    result = tabrl.train(corridor([1, 1]), rule_file(line), steps=100, runs=3)
    assert result.diverged.all()
    assert np.isnan(result.regret).all()
    assert not result.optimal.any()
    assert "diverged in 3 runs" in str(result)


def test_a_rules_own_table_can_be_read_from_the_result():
    def counting(agent, step, tally):
        tally[step.state, step.action] += 1

    result = tabrl.train(WORLD, counting, runs=3, steps=50, count_visits=True)
    assert (result.own_table("tally") == result.visits).all()
    with pytest.raises(InputError, match='Did you mean "tally"'):
        result.own_table("taly")


def test_a_rule_that_only_returns_its_update_is_told_so(rule_file):
    assert "never changed its table" in str(tabrl.train(WORLD, rule_file("return step.reward"), runs=1, steps=9))
    assert "never changed its table" not in str(tabrl.train(WORLD, scaled_q, runs=1, steps=9))


@pytest.mark.parametrize("agent", ["q-learning", scaled_q])
def test_a_result_can_be_pickled_as_multiprocessing_does(agent):
    result = tabrl.compare(WORLD, agent, runs=2, steps=20)
    report, copy = str(result), pickle.loads(pickle.dumps(result))
    assert str(copy) == report
    assert_same_runs(copy[0].train_on(steps=5), tabrl.train(WORLD, agent, runs=2, steps=25))


@pytest.mark.parametrize(
    ("one", "other"), [(slice(2), slice(3)), (namedtuple("Pair", "a b")(1, 2), namedtuple("Pair", "b a")(1, 2))]
)
def test_constants_that_look_alike_are_told_apart(one, other, monkeypatch):
    monkeypatch.setitem(globals(), "SCALE", one)
    before = scaled_q.fingerprint()
    monkeypatch.setitem(globals(), "SCALE", other)
    assert scaled_q.fingerprint() != before


def test_another_version_of_python_goes_by_the_source(rule_file):
    def read(body, default):
        return tabrl.agents.find_algorithm(rule_file(body, f"def helper(*, by={default}): return by\n{HEAD}"))

    wording = read("agent.q[0, 0] = helper()", 1).wording()
    elsewhere = ("other bytecode", "3.99 " + wording.split()[1])
    assert read("agent.q[0,0] = helper()  # reworded", 1).is_same(*elsewhere)
    assert not read("agent.q[0, 0] = -helper()", 1).is_same(*elsewhere)
    assert not read("agent.q[0, 0] = helper()", 2).is_same(*elsewhere)
    assert not read("agent.q[0, 0] = helper()", 1).is_same("other bytecode", wording)
    assert not read("agent.q[0, 0] = helper()", 1).is_same("other bytecode", "")


@pytest.mark.skipif(sys.version_info[:2] != (3, 15), reason="bytecode differs between versions")
def test_stored_fingerprints_stay_valid():
    assert scaled_q.fingerprint() == "1383928526b2c684e77d1a6426df9535"


def test_lazy_imports_are_followed(rule_file, tmp_path):
    (tmp_path / "lazy_neighbour.py").write_text("lazy from farther import sqrt\ndef root(x): return sqrt(x)")
    (tmp_path / "farther.py").write_text("lazy from math import sqrt")
    head = "lazy from lazy_neighbour import root\n" + HEAD.replace("import numpy", "lazy import numpy")
    path = rule_file("agent.q[0, 0] = root(np.float64(9))", head)
    assert tabrl.train(WORLD, path, steps=1, runs=1).q[0, 0, 0] == 3


def test_types_that_were_never_imported_do_no_harm(rule_file):
    head = HEAD.replace("agent, step, counts", "agent: Learner, step: Move, counts")
    head += "    def one() -> Real: return 1\n"
    assert tabrl.train(WORLD, rule_file("agent.q[0, 0] = one()", head), steps=1, runs=1).q[0, 0, 0] == 1


@pytest.mark.parametrize("argument", ["counts: Tabel", "counts: 'Tabel'", "counts, size: Tabel = 3"])
def test_a_type_that_matters_must_be_known(rule_file, argument):
    with pytest.raises(InputError, match=r"my_rule.py, line 5: the type of .*Tabel. is not defined"):
        tabrl.train(WORLD, rule_file("pass", HEAD.replace("counts", argument)))


def test_an_option_keeps_its_limits_through_a_type_alias(rule_file):
    head = "import typing\ntype Bonus = typing.Annotated[float, Option(at_most=1)]\n" + HEAD
    with pytest.raises(InputError, match=r"bonus must be .*at most 1"):
        tabrl.train(WORLD, rule_file("pass", head.replace("bonus=", "bonus: Bonus =")), bonus=2)
