import json
import signal
import subprocess
import sys
import time

import pytest
from commands import run_json

import tabrl
from tabrl.training.batch import Batch
from tabrl.training.result import Result


def test_compare_fits_one_screen(run):
    status, out, _ = run("compare cliff q-learning sarsa")
    lines = out.splitlines()
    assert status == 0
    assert lines[0].startswith("Ended optimal: q-learning in 100 of 100 runs")
    assert "-7.458134" in out
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80


def test_json_holds_the_api_s_figures(run):
    data = run_json(run, "compare gridworld sarsa-lambda monte-carlo --set size=6 --runs 7 --lambda 0.5 --every-visit")
    assert data["optimal_value"] == pytest.approx(tabrl.solve(tabrl.world("gridworld", size=6)).start_value)
    for entry, options in zip(data["agents"], [{"lam": 0.5}, {"every_visit": True}], strict=True):
        result = tabrl.train(tabrl.world("gridworld", size=6), entry["agent"], runs=7, **options)
        assert (entry["runs"], entry["optimal_runs"], entry["looping_runs"]) == (
            7,
            result.optimal.sum(),
            result.loops.sum(),
        )
        assert entry["online_return"]["low"] < entry["online_return"]["mean"] < entry["online_return"]["high"]
        assert entry["online_return"]["mean"] == pytest.approx(result.online_returns.mean())


def test_json_has_null_for_what_is_not_finite(run):
    entry = run_json(run, "train cliff --runs 1 --gamma 1 --alpha 0.01 --episodes 300 --trace 2")["agents"][0]
    assert (entry["looping_runs"], entry["median_regret"], entry["online_return"]["low"]) == (1, None, None)


def test_a_retired_id_runs_as_its_successor(run):
    status, out, _ = run("train CliffWalking-v0 --runs 2")
    assert status == 0
    assert "CliffWalking-v0" in out
    assert "CliffWalking-v1" in out


def test_save_show_and_resume(run, tmp_path):
    trained = run_json(run, "train cliff sarsa --runs 3 --episodes 50 --save r.npz --csv c.csv --plot p.png --smooth 5")
    assert run_json(run, "show r.npz") == trained
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    assert len((tmp_path / "c.csv").read_text().splitlines()) == 151
    assert run_json(run, "show r.npz --run 2")["agents"][0]["q"] == tabrl.load("r.npz").q[2].tolist()
    assert "right" in run("show r.npz --table")[1]
    resumed = run_json(run, "train --resume r.npz --episodes 30")
    assert resumed == run_json(run, "train cliff sarsa --runs 3 --episodes 80") == run_json(run, "show r.npz")


def test_solve_and_the_listings(run, tmp_path):
    solved = run_json(run, "solve gridworld --plot s.svg")
    assert solved["start_value"] == pytest.approx(-0.434062, abs=1e-6)
    assert (len(solved["values"]), solved["best_score"]) == (25, 3)
    assert solved["error_bound"] <= 1e-6
    assert (tmp_path / "s.svg").exists()
    assert "cliff" in [world["name"] for world in run_json(run, "worlds")["worlds"]]
    assert run_json(run, "worlds cliff")["best_score"] == -13
    assert [agent["name"] for agent in run_json(run, "agents")["agents"]] == list(tabrl.algorithms())
    assert "def dyna_q" in run("agents dyna-q")[1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train clif", 'Did you mean "cliff"'),
        ("train cliff qlearning", 'Did you mean "q-learning"'),
        ("train cliff --alhpa 0.5", 'Did you mean "alpha"'),
        ("train cliff --alpha 1.5", "alpha must be a number above 0 and at most 1"),
        ("train cliff --alpha 0", "alpha must be"),
        ("train cliff --epsilon -0.1", "epsilon must be"),
        ("train cliff --epsilon nan", "epsilon must be"),
        ("train cliff --epsilon linear:1", "not a schedule"),
        ("train cliff --epsilon exponential:1:0", "cannot reach 0"),
        ("train cliff --gamma 2", "gamma must be"),
        ("train cliff --initial inf", "finite"),
        ("train cliff --runs 0", "runs must be a whole number"),
        ("train cliff --episodes 2.5", "episodes must be a whole number"),
        ("train cliff --episodes 5 --steps 5", "not both"),
        ("train cliff --workers 0", "workers must be"),
        ("train cliff --runs 1e9", "GB of memory"),
        ("train cliff --episodes 1e12", "GB of memory"),
        ("train cliff --replay 1 --buffer 1e8 --runs 1e4", "GB of memory"),
        ("train cliff --steps 1e12 --grade-every 1", "10,000,000 or more"),
        ("train gridworld --set size", "NAME=VALUE"),
        ("train gridworld --set sise=3", "size"),
        ("train cliff --save nowhere/r.npz", "no folder"),
        ("train cliff --plot p.xyz", "png"),
        ("train cliff missing.py", "no file"),
        ("train cliff sarsa q-learning", "tabrl compare"),
        ("train", "takes a world"),
        ("train --env cliff --agent sarsa", "no option before them"),
        ("train q-learning cliff", "the world comes first"),
        ("train cliff sarsa alpha=0.5", "--alpha=0.5"),
        ("train cliff --eps 0.2", "called epsilon"),
        ("train cliff --max-steps 100", "--set time_limit=100"),
        ("train cliff --epsilon-decay 0.995", "from 1 down to 0.01"),
        ("compare cliff sarsa random --epsilon 0.01,0.1", "tabrl sweep"),
        ("compare cliff sarsa sarsa", "once"),
        ("compare cliff sarsa td-0", "one kind"),
        ("compare cliff sarsa random --lam 0.5", "Unknown option"),
        ("show missing.npz", "Cannot read"),
        ("solve cliff --gamma x", "solve --help"),
        ("solve cliff --colour", "--colour"),
        ("trian cliff", "trian"),
    ],
)
def test_bad_input_gets_one_line(run, command, message):
    status, out, err = run(command)
    assert (status, out) == (2, "")
    assert message in err
    assert len(err.splitlines()) == 1


def test_help_does_not_import_numba():
    command = [sys.executable, "-X", "importtime", "-m", "tabrl", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "compare" in finished.stdout
    assert "numba" not in finished.stderr


def test_a_terminal_with_only_ascii(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    out = subprocess.check_output([sys.executable, "-m", "tabrl", "train", "cliff", "--trace", "1"]).decode("ascii")
    assert "+= alpha [r + gamma max" in out
    assert "[>]" in out


@pytest.mark.skipif(sys.platform == "win32", reason="signals work otherwise there")
def test_ctrl_c_keeps_what_was_learned(tmp_path):
    # The rule's print marks the moment when training is under way.
    rule = "import tabrl\n@tabrl.algorithm('r')\ndef r(agent, step):\n    if agent.time == 1000:\n        print(0)\n"
    (tmp_path / "r.py").write_text(rule)
    command = [sys.executable, "-u", "-m", "tabrl", "train", "cliff", "r.py", "--steps=1e11", "--runs=1", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        try:
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert process.returncode == 130
    assert "--resume interrupted-1.npz" in err
    assert json.loads(out)["agents"][0]["steps"] == tabrl.load(tmp_path / "interrupted-1.npz").steps[0] >= 1000


@pytest.mark.parametrize(
    "command",
    [
        "train mine.csv --csv mine.csv",
        "compare mine.csv sarsa random --save ./mine.csv",
        "train cliff --map mine.csv --csv mine.csv",
        "train --resume mine.csv --csv mine.csv",
        "show mine.csv --csv mine.csv",
    ],
)
def test_an_output_never_replaces_an_input(run, tmp_path, command):
    (path := tmp_path / "mine.csv").write_text(model := "state,action,next_state,reward\na,go,b,1\n")
    status, _, err = run(command)
    assert (status, path.read_text()) == (2, model)
    assert "would destroy it" in err


@pytest.mark.skipif(signal.getsignal(signal.SIGINT) is not signal.default_int_handler, reason="Ctrl-C is taken")
def test_pressing_ctrl_c_again_and_again_loses_nothing(run, monkeypatch):
    def pressing(function):
        def pressed(*arguments):
            for _ in range(3):
                signal.raise_signal(signal.SIGINT)
            return function(*arguments)

        return pressed

    monkeypatch.setattr(Batch, "advance", pressing(Batch.advance))
    monkeypatch.setattr(Result, "save", pressing(Result.save))
    assert run("train cliff --runs 1 --save r.npz")[0] == 130
    assert tabrl.load("r.npz").steps[0] > 0


@pytest.mark.skipif(sys.platform == "win32", reason="signals work otherwise there")
def test_ctrl_c_stops_a_rule_that_never_returns(tmp_path):
    body = "    print(0)\n    while agent.q[0, 0] < 1:\n        agent.q[0, 0] -= 1\n"
    (tmp_path / "r.py").write_text(f"import tabrl\n@tabrl.algorithm('r')\ndef r(agent, step):\n{body}")
    command = [sys.executable, "-u", "-m", "tabrl", "train", "cliff", "r.py", "--runs=1"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        for pause in (2.5, 0):
            process.send_signal(signal.SIGINT)
            time.sleep(pause)
        try:
            assert process.wait(timeout=60) == 130
        finally:
            process.kill()
