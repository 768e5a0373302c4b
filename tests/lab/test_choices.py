"""The address, what it may name, and the command that repeats it."""

from dataclasses import replace
from threading import Event
from urllib.parse import parse_qsl

import pytest
from commands import run_json

import tabrl
from tabrl import InputError, worlds
from tabrl.lab.state import comparing, files, limits, offered, pace
from tabrl.lab.state.choices import Choices
from tabrl.lab.state.repeating import recipe
from tabrl.lab.state.session import Session, opening
from tabrl.lab.state.sweeping import Sweeps


def opened(query):
    return Session(Choices.from_query(dict(parse_qsl(query))))


def trained(session, stop=None):
    return comparing.Comparer().outcome(session, stop or Event(), lambda pace: None)


def test_an_address_holds_the_whole_set_up():
    grid = replace(worlds.grid_of("windy"), name="风 & <b>", slip=0.25)
    options = {"alpha": "1/n", "epsilon": "linear:1:0.01", "lam": "0.5"}
    choices = Choices("plan", "lake", {"size": "5"}, grid, "q-lambda", ("sarsa",), options, "error", "policy-iteration")
    assert Choices.from_query(dict(parse_qsl(choices.to_query()))) == choices
    assert Choices().to_query() == ""


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("agent={rule}", "Unknown agent"),
        ("agents=sarsa,{rule}", "Unknown agent"),
        ("agent=sarsa:copies=1000", "Unknown agent"),
        ("world={map}", "Unknown world"),
        ("world=rule:Env-v0", "Unknown world"),
        ("set.map={map}", "Unknown option of cliff"),
        ("world=FrozenLake-v1&set.map={map}", "Unknown option of FrozenLake-v1"),
        ("set.slip={map}", "slip must be"),
        ("changes={map}", "Unknown option"),
        ("workers=1000", "Unknown option"),
        ("world=gridworld&set.size=5000", "at most 40"),
        ("episodes=1e9", "over the lab's limit"),
        ("runs=1e6", "over the lab's limit"),
        ("agent=dyna-q&planning=1e6", "over the lab's limit"),
        ("alpha=7", "alpha must be"),
        ("grid=eJwr", "damaged"),
        ("grid=é", "damaged"),
    ],
)
def test_an_address_names_no_file_and_no_huge_job(query, problem, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "rule.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "map.txt").write_text("S.G")
    with pytest.raises(InputError, match=problem):
        opened(query.format(rule=tmp_path / "rule.py", map=tmp_path / "map.txt"))
    assert not (tmp_path / "ran").exists()


def test_a_grid_that_unpacks_to_too_much_is_refused():
    with pytest.raises(InputError, match="too large"):
        files.unpacked(files.packed(worlds.Grid(rows=("S" + "." * limits.MOST_WORLD_BYTES,))))


def test_a_refused_change_leaves_everything_as_it_was():
    session = opened("alpha=0.3")
    session.run.skip(3)
    with pytest.raises(InputError, match="gamma must be"):
        session.set_option("gamma", 2)
    assert (session.choices.to_query(), session.run.stepper.episodes) == ("alpha=0.3", 3)


def test_an_empty_field_brings_back_the_default():
    session = opened("agent=monte-carlo&alpha=0.3")
    session.set_option("alpha", " ")
    assert session.options()["alpha"] == "1/n"


def test_the_command_and_the_python_repeat_a_comparison(run):
    session = opened("tab=compare&world=gridworld&set.size=4&episodes=50&runs=5&alpha=.30&epsilon=linear:1:0.1&lam=0.5")
    shown, repeat = trained(session).comparison.to_dict(), recipe(session)
    assert eval(repeat.python).to_dict() == shown
    answer = run_json(run, repeat.command.removeprefix("tabrl "))
    assert [agent["online_return"] for agent in answer["agents"]] == [each["online_return"] for each in shown["agents"]]


def test_the_python_repeats_a_stepped_run_and_owns_up_to_steering():
    session = opened("agent=sarsa&episodes=20&seed=4")
    session.run.skip(20)
    assert (eval(recipe(session).python).q[0] == session.run.stepper.q).all()
    session.run.step_back()
    session.run.steer(0)
    assert "without the steering" in recipe(session).python


def test_a_comparison_stops_when_it_is_outdated():
    stop = Event()
    stop.set()
    with pytest.raises(tabrl.Interrupted):
        trained(opened("tab=compare"), stop)


def test_a_comparison_is_bounded_in_size_and_in_time(monkeypatch):
    with pytest.raises(InputError, match=r"times episodes.* Set Runs to 50 or fewer"):
        trained(opened("runs=1000&episodes=100000"))
    monkeypatch.setattr(limits, "MOST_SECONDS", 0.01)
    monkeypatch.setattr(pace, "TRIAL_SECONDS", 0.01)
    with pytest.raises(InputError, match="training would take"):
        trained(opened("episodes=50000&epsilon=1"))


def test_the_forecast_covers_all_agents_and_is_not_fooled_by_a_compile(monkeypatch):
    monkeypatch.setattr(pace, "monotonic", iter([9, 29, 30, 31, 32, 33]).__next__)
    forecast = pace.Pace(agents=2)
    for fraction in (0.1, 0.2, 0.5, 0.8, 1, 0.6):
        forecast.note(fraction)
    assert (forecast.fraction, forecast.seconds) == (0.8, 5)


def test_a_rule_and_a_model_named_at_the_start_are_offered_and_no_others(run, tmp_path, monkeypatch):
    monkeypatch.setattr(offered, "_own_worlds", {})
    monkeypatch.setattr(offered, "_own_agents", {})
    monkeypatch.chdir(tmp_path)
    rule = tabrl.algorithms()["sarsa"].source.replace('"sarsa"', '"lab-sarsa"')
    model = "state,action,next_state,reward,terminated\na,x,b,1,false\nb,x,a,2,true\nb,y,a,3,true"
    for name, text in {"mine.py": rule, "other.py": rule, "model.csv": model}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    query = opening("model.csv", {"start": "b"}, ["mine.py"]).to_query()
    session = opened(f"{query}&tab=compare&runs=3")
    shown = trained(session).comparison.to_dict()["agents"]
    again = run_json(run, recipe(session).command.removeprefix("tabrl "))["agents"]
    assert [each["agent"] for each in shown] == ["lab-sarsa", "q-learning"]
    assert [each["online_return"] for each in shown] == [each["online_return"] for each in again]
    assert opening("mine.py", {}, []).to_query() == "agent=mine.py&agents=mine.py,q-learning"
    for query in ("agent=other.py", "world=model.csv&set.start=a"):
        with pytest.raises(InputError, match="Unknown"):
            opened(query)


def test_infinite_regret_is_charted_as_the_share_of_runs_that_have_any():
    outcome = trained(opened("gamma=1&alpha=0.5&episodes=100&runs=20"))
    assert outcome.shortfall_title == "Share of runs with regret"
    assert outcome.shortfall.curves["sarsa"].mean[-1] == pytest.approx(1 - outcome.comparison["sarsa"].optimal.mean())


@pytest.mark.parametrize("method", ["value-iteration", "policy-iteration"])
def test_the_lookaheads_of_a_sweep_add_up(method):
    sweeps = Sweeps(tabrl.solve(tabrl.world("cliff", slip=0.25)), method)
    sweeps.go_to(2)
    sweeps.look_aside(-1, 0)
    sweeps.look_aside(0, 1)
    assert sweeps.state == 25
    for each in sweeps.lookaheads():
        assert eval(f"({each.arithmetic.replace('×', '*')})") == pytest.approx(float(each.value), rel=1e-3)
    sweeps.go_to(10**6)
    assert sweeps.errors[sweeps.index] < 1e-5 < sweeps.errors[0]


def test_a_sweeps_error_leaves_out_the_cells_that_nobody_stands_on():
    best = tabrl.solve(tabrl.world("cliff", slip=0.25))
    assert Sweeps(best, "value-iteration").errors[0] == abs(best.values[:37]).max() < abs(best.values).max()
