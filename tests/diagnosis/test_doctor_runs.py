"""Healthy results get no fault, each planted cause is named, and the advice is true."""

import re
import signal
from pathlib import Path
from threading import Event

import gymnasium
import numpy as np
import pytest

import tabrl
from tabrl.agents.algorithm import declared
from tabrl.diagnosis.doctoring.patient import Patient
from tabrl.diagnosis.doctoring.trials import Trials
from tabrl.training import Interrupted

WRONG_RULE = """
from tabrl.agents import algorithm, best_value

@algorithm("no-subtraction")
def no_subtraction(agent, step):
    future = 0.0 if step.terminated else best_value(agent, step.next_state)
    agent.q[step.state, step.action] += agent.alpha * (step.reward + agent.gamma * future)
"""
PLENTY = 60  # seconds: a busy machine must not change what is tried


def codes(diagnosis, severity=None):
    return [finding.code for finding in diagnosis.findings if severity in (None, finding.severity)]


def finding(diagnosis, code):
    return next(each for each in diagnosis.findings if each.code == code)


def trained(world, agent="q-learning", **options):
    name, own = (world, {}) if isinstance(world, str) else world
    return tabrl.train(tabrl.world(name, **own), agent, **{"runs": 30, **options})


HEALTHY = [
    ("cliff", "q-learning", {}),
    ("cliff", "q-learning", {"gamma": 0.1}),
    ("cliff", "q-learning", {"alpha": 0.5, "gamma": 1, "episodes": 500}),
    ("cliff", "sarsa", {}),
    ("cliff", "sarsa", {"alpha": 0.5, "gamma": 1, "episodes": 500}),
    ("cliff", "sarsa", {"epsilon": 0.3}),
    ("cliff", "double-q", {"gamma": 1}),
    ("cliff-fatal", "sarsa", {}),
    ("gridworld", "q-learning", {"initial": 20}),
    (("gridworld", {"slip": 0.2}), "sarsa", {}),
    ("windy", "sarsa", {"alpha": 0.5}),
    ("maze", "q-learning", {}),
    ("dyna-maze", "q-learning", {}),
    ("four-by-three", "q-learning", {}),
    ("corner-grid", "q-learning", {}),
    ("bandit", "q-learning", {}),
    ("maximization-bias", "q-learning", {"episodes": 300}),
    ("blackjack", "q-learning", {"alpha": 0.02, "episodes": 50_000}),
    ("FrozenLake-v1", "q-learning", {"episodes": 10_000}),
    ("FrozenLake-v1", "q-learning", {"episodes": 10_000, "gamma": 0.95}),
    (("FrozenLake-v1", {"is_slippery": False}), "q-learning", {}),
    ("Taxi-v4", "q-learning", {"alpha": 0.5, "episodes": 5000}),
    ("random-walk", "td-0", {"episodes": 100}),
    ("cliff", "td-0", {"policy": "optimal"}),
]


@pytest.mark.parametrize(("world", "agent", "options"), HEALTHY)
def test_a_healthy_result_has_no_fault(world, agent, options):
    assert codes(tabrl.doctor(trained(world, agent, **options), seconds=0), "fault") == []


@pytest.mark.slow
@pytest.mark.parametrize(("world", "agent", "options"), HEALTHY)
def test_testing_advice_finds_no_fault_in_a_healthy_result(world, agent, options):
    assert codes(tabrl.doctor(trained(world, agent, **options), seconds=2), "fault") == []


@pytest.mark.slow
@pytest.mark.parametrize("agent", tabrl.algorithms())
def test_every_algorithm_is_healthy_on_the_gridworld(agent):
    options = {"initial": -20, "epsilon": 0.3} if agent == "off-policy-mc" else {}
    assert tabrl.doctor(trained("gridworld", agent, **options), seconds=0).healthy


PLANTED = [
    ("loops", "cliff", {"alpha": 0.01}),
    ("alpha-too-small", "cliff", {"alpha": 0.01}),
    ("still-improving", "cliff", {"episodes": 100}),
    ("still-improving", "Taxi-v4", {}),
    ("no-reward", ("FrozenLake-v1", {"map_name": "8x8"}), {"episodes": 100}),
    ("goal-out-of-reach", ("cliff", {"time_limit": 12}), {}),
    ("goal-out-of-reach", ("FrozenLake-v1", {"desc": ["SFH", "FHF", "HFG"]}), {}),
    ("barely-explored", "bandit", {"epsilon": 0, "runs": 100}),
    ("alpha-too-large", "FrozenLake-v1", {"alpha": 0.9, "episodes": 5000}),
    ("epsilon-decayed-early", "FrozenLake-v1", {"epsilon": "exponential:1:0.001:50", "episodes": 3000}),
    ("gamma-too-small", "FrozenLake-v1", {"gamma": 0.3, "episodes": 5000}),
    ("gamma-too-small", "cliff", {"gamma": 0}),
    ("gamma-too-small", "cliff", {"gamma": 0.01}),
    ("initial-too-high", "FrozenLake-v1", {"initial": 1000}),
]


@pytest.mark.parametrize(("code", "world", "options"), PLANTED)
def test_a_planted_cause_is_named_without_training(code, world, options):
    diagnosis = tabrl.doctor(trained(world, **options), seconds=0)
    assert code in codes(diagnosis, "fault")
    assert not diagnosis.advice


@pytest.mark.slow
@pytest.mark.parametrize(("code", "world", "options"), PLANTED)
def test_a_planted_cause_survives_the_test_of_its_remedy(code, world, options):
    assert code in codes(tabrl.doctor(trained(world, **options), seconds=10), "fault")


@pytest.mark.parametrize(
    ("world", "agent", "options"),
    [
        ("cliff", "q-learning", {"alpha": 0.01, "seed": 3}),
        (("gridworld", {"size": 7, "time_limit": 9}), "q-learning", {}),
        ("cliff", "q-learning", {"gamma": 0}),
        ("cliff", "q-learning", {"episodes": 40, "epsilon": "linear:0.5:0.1"}),
        ("random-walk", "td-0", {"alpha": 1, "episodes": 100}),
    ],
)
def test_pasting_the_advice_gives_the_figures_that_it_quotes(run, world, agent, options):
    trained(world, agent, **options).save("first.npz")
    diagnosis = tabrl.doctor("first.npz", seconds=PLENTY)
    advised = [each for each in diagnosis.findings if each.command]
    assert advised
    for each in advised:
        assert run(f"{each.command.removeprefix('tabrl ')} --save again.npz")[0] == 0
        again = tabrl.doctor("again.npz", seconds=0)
        if quoted := re.search(r"(\d+) of (\d+) runs end optimal", each.fix):
            assert (again.summary.optimal_runs, again.summary.runs) == tuple(map(int, quoted.groups()))
        else:
            what, figure = re.search(r"(scores|error is|regret is) (\S+),", each.fix).groups()
            found = {"scores": again.score, "error is": again.value_error, "regret is": again.summary.median_regret}
            assert found[what] == pytest.approx(float(figure), rel=1e-3)
    assert tabrl.doctor(eval(diagnosis.advice[0].recipe.python), seconds=0).healthy


def test_the_curve_on_the_cliff_is_the_price_of_exploring():
    diagnosis = tabrl.doctor(trained("cliff"))
    assert (diagnosis.regret, diagnosis.score, diagnosis.best_score) == (0, -13, -13)
    assert re.search(r"averages exactly -5[01]\.", finding(diagnosis, "price-of-exploring").message)
    assert str(diagnosis).startswith("q-learning on cliff: nothing is wrong.")


def test_the_safe_route_is_excused_only_for_those_who_aim_at_it():
    assert "safe-route" in codes(tabrl.doctor(trained("cliff", "sarsa"), seconds=0))
    assert "safe-route" not in codes(tabrl.doctor(trained("cliff", episodes=300), seconds=0))


@pytest.mark.slow
def test_too_much_exploring_is_named_for_an_on_policy_learner():
    assert "epsilon-too-large" in codes(
        tabrl.doctor(trained("cliff", "sarsa", epsilon=0.5, runs=10), seconds=20), "fault"
    )


def test_one_unlucky_run_is_told_from_bad_settings():
    unlucky = int(trained("cliff", "sarsa", runs=200).loops.argmax())
    diagnosis = tabrl.doctor(trained("cliff", "sarsa", runs=1, first_run=unlucky), seconds=PLENTY)
    assert diagnosis.healthy
    assert codes(diagnosis) == ["bad-luck", "loops"]
    assert "still-improving" in codes(tabrl.doctor(trained("cliff", runs=1, episodes=50), seconds=PLENTY), "fault")


def test_luck_does_not_hide_a_fault_in_the_task():
    result = trained(("cliff", {"time_limit": 10}), runs=1)
    assert codes(tabrl.doctor(result, seconds=PLENTY), "fault") == ["goal-out-of-reach"]


def test_advice_that_there_is_no_time_for_says_so():
    diagnosis = tabrl.doctor(trained("cliff", alpha=0.01), seconds=0.001)
    assert not diagnosis.advice
    assert finding(diagnosis, "alpha-too-small").fix.endswith("(Not tested.)")


def test_a_trial_is_stopped_when_its_time_is_up_and_ctrl_c_still_gets_through():
    result = trained("cliff", alpha=0.01)
    trials = Trials(Patient.of(result, result.world), result.algorithm, 0.01, lambda fraction: None)
    assert trials.retrain({"episodes": 100_000}) is None
    trials = Trials(trials.patient, result.algorithm, PLENTY, lambda fraction: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        trials.retrain({"runs": 1})


def test_a_comparison_is_diagnosed_agent_by_agent():
    diagnoses = tabrl.doctor(tabrl.compare("cliff", "sarsa", "q-learning:alpha=0.01", runs=20), seconds=0)
    assert diagnoses["sarsa"].healthy
    assert not diagnoses.healthy
    data = diagnoses.to_dict()
    assert data["regret"] == diagnoses[1].regret
    assert {each["agent"] for each in data["findings"] if each["severity"] == "fault"} == {"q-learning:alpha=0.01"}


def test_an_interrupted_result_is_not_blamed():
    stop = Event()
    stop.set()
    with pytest.raises(Interrupted) as caught:
        tabrl.train("cliff", stop=stop)
    diagnosis = tabrl.doctor(caught.value.result)
    assert (codes(diagnosis), diagnosis.regret) == (["interrupted"], None)
    assert "stopped" in str(diagnosis)


def test_a_loaded_result_of_ones_own_rule_is_diagnosed_without_its_code(run):
    Path("rule.py").write_text(WRONG_RULE)
    assert run("train gridworld rule.py --runs 10 --episodes 300 --save own.npz")[0] == 0
    del declared["no-subtraction"]
    diagnosis = tabrl.doctor("own.npz")
    assert {"diverged", "not-tested"} <= set(codes(diagnosis))
    assert "subtracts the old value" in str(diagnosis)
    assert "not-tested" not in codes(tabrl.doctor("own.npz", agent="rule.py", seconds=0.1))
    Path("rule.py").write_text(WRONG_RULE.replace("+=", "-="))
    with pytest.raises(tabrl.InputError, match="not the same"):
        tabrl.doctor("own.npz", agent="rule.py")


def test_a_rule_that_writes_nothing_is_told_from_the_baseline():
    def idle(agent, step):
        pass

    assert codes(tabrl.doctor(trained("gridworld", idle, episodes=20), seconds=0), "fault") == ["never-updated"]
    assert codes(tabrl.doctor(trained("gridworld", "random", episodes=20))) == ["baseline"]


def test_a_world_with_no_model_gets_what_can_be_said():
    def hidden(**options):
        return gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1", **options), lambda reward: 2 * reward)

    learned = tabrl.doctor(tabrl.train(hidden(is_slippery=False, desc=["SF", "FG"]), episodes=50))
    assert (codes(learned), learned.regret, learned.score) == (["no-model"], None, 2)
    starved = tabrl.doctor(tabrl.train(hidden(desc=["SH", "HG"]), episodes=20))
    assert codes(starved, "fault") == ["no-reward"]


def test_advice_can_be_tested_with_given_tables_and_a_changing_world():
    changes = {20: tabrl.world("cliff", slip=0.01)}
    result = trained("cliff", episodes=40, initial=np.zeros((48, 4)), changes=changes)
    best = tabrl.doctor(result, seconds=PLENTY).advice[0]
    assert best.recipe.command is None
    again = eval(best.recipe.python, {"tabrl": tabrl, "initial": np.zeros((48, 4)), "changes": changes})
    assert np.median(again.regret) == best.median_regret


@pytest.mark.slow
def test_acting_at_random_is_blamed_even_if_less_of_it_needs_a_longer_run():
    diagnosis = tabrl.doctor(trained("windy", "sarsa", epsilon=1, episodes=200, runs=20), seconds=PLENTY)
    assert "epsilon-too-large" in codes(diagnosis, "fault")


def test_a_decay_that_was_taken_for_a_factor():
    assert "epsilon-hardly-decays" in codes(
        tabrl.doctor(trained("gridworld", epsilon="exponential:1:0.995"), seconds=0)
    )


def test_the_verdict_does_not_hide_a_large_minority_behind_the_median_run():
    result = trained(("FrozenLake-v1", {"map_name": "8x8", "is_slippery": False}), runs=100)
    diagnosis = tabrl.doctor(result, seconds=0)
    assert diagnosis.short_runs >= (~result.q.any(axis=(1, 2))).sum() > 0
    assert f"unreliable: {diagnosis.short_runs} of 100 runs fall far short" in str(diagnosis)


@pytest.mark.slow
def test_advice_quotes_a_figure_that_shows_its_gain():
    diagnosis = tabrl.doctor(trained("cliff", "sarsa", gamma=1, alpha=0.5, episodes=500, runs=100), seconds=PLENTY)
    after, before = re.search(
        r"(\d+) of 100 runs .*, against (\d+) now", finding(diagnosis, "alpha-too-large").fix
    ).groups()
    assert int(after) < int(before)
