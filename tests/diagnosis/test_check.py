"""What `check` says about programs whose rule and mistakes are known."""

import json
import re

import pytest
from diagnosis.corpus.generated import MISTAKES, RULES, build, generated
from diagnosis.corpus.written import BEYOND_IT, PROGRAMS, written

import tabrl


def name_of(case):
    return case.name


def codes(found):
    return [(finding.code, finding.severity, finding.line) for finding in found.findings]


def test_a_retired_id_is_named_and_the_rest_is_still_checked():
    found = tabrl.check(PROGRAMS / "cliff_retired_id.py", grade=False)
    assert (found.rule, found.alpha, found.gamma) == ("q-learning", 0.1, 0.9)
    assert codes(found) == [("retired-id", "fault", 5), ("unseeded", "note", None)]


def test_a_correct_program_is_passed_and_placed_among_correct_runs():
    found = tabrl.check(PROGRAMS / "taxi_decay_then_test.py")
    (learner,) = found.learners
    assert (found.verdict, found.rule, found.alpha, found.gamma) == ("correct", "q-learning", 0.7, 0.95)
    assert learner.matched == learner.updates > 20_000
    assert (found.findings, found.test_episodes) == ((), 10)
    assert learner.standing.best_score == pytest.approx(7.93)
    assert learner.standing.settings["epsilon"].startswith("exponential:1.0:0.05")
    assert learner.standing.runs_no_better > 0
    assert "within their range" in str(found)


def test_the_command_reports_a_fault_and_that_it_is_not_luck(run):
    status, out, _ = run(f"check '{PROGRAMS / 'blackjack_past_the_end.py'}' --json")
    found = json.loads(out)
    assert (status, found["rule"], found["alpha"], found["gamma"]) == (1, "q-learning", 0.05, 1)
    assert [(each["code"], each["line"]) for each in found["findings"]] == [("bootstraps-past-end", 16)]
    assert found["learners"][0]["standing"]["runs_no_better"] == 0
    # The example must be the textbook's update, worked from the numbers that it shows.
    _, step, values = found["findings"][0]["evidence"]
    reward = float(re.search(r"reward (\S+),", step)[1])
    old, expected, wrote = map(float, re.findall(r"-?\d+(?:\.\d+)?", values))
    assert expected == pytest.approx(old + 0.05 * (reward - old), abs=1e-3)
    assert wrote != expected


def test_a_world_of_its_own_with_named_actions():
    found = tabrl.check(PROGRAMS / "own_world_last_visit.py")
    assert (found.rule, found.gamma, codes(found)) == ("monte-carlo", 0.9, [("last-visit", "fault", 33)])


def test_two_methods_in_one_program_are_told_apart():
    found = tabrl.check(PROGRAMS / "two_methods_many_seeds.py", grade=False)
    assert [(each.rule, each.runs) for each in found.learners] == [("q-learning", 3), ("sarsa", 3)]
    assert codes(found) == [("reseeded-every-episode", "note", 19)]


def test_another_method_is_neither_passed_nor_accused():
    found = tabrl.check(PROGRAMS / "n_step_sarsa.py", grade=False)
    assert (found.verdict, found.rule, found.codes("note")) == ("unverified", None, ["unidentified"])


QUICK = [
    *(build(f"{rule}/correct", rule, None) for rule in RULES[1:]),
    *(build(f"{fault}", rules[0], fault) for fault, rules in MISTAKES.items() if fault),
]


@pytest.mark.parametrize("case", QUICK, ids=name_of)
def test_each_rule_and_each_mistake(case, tmp_path):
    found = case.check(tmp_path)
    assert case.problem(found) is None, found
    assert all(finding.line and finding.fix for finding in found.findings if finding.severity == "fault")


@pytest.mark.slow
@pytest.mark.parametrize("case", [*generated(), *written()], ids=name_of)
def test_the_corpus(case, tmp_path):
    found = case.check(tmp_path)
    assert found.verdict == "unverified" if case.name in BEYOND_IT else case.problem(found) is None, found
