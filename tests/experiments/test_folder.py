"""Nothing is lost, mixed in or overwritten."""

import errno
import json
import os
import shutil
import signal
import subprocess
import time
from importlib import metadata
from pathlib import Path
from threading import Event

import gymnasium
import numpy as np
import pytest
from sweeps import HELPERS, assert_same, contents, small_sweep, start, wait_until, write_rule

import tabrl
from tabrl.experiments import work

pytestmark = pytest.mark.usefixtures("no_figure")

SAMPLE = Path(__file__).parents[1] / "data" / "sweep-format-1"
MANY = {"alpha": np.linspace(0.1, 0.9, 12), "workers": 1}
FINALISTS = 2


def saved_runs(folder):
    return sum(len(np.load(file)["runs"]) for file in (folder / "work").glob("*.npz"))


def test_only_what_is_new_is_computed(tmp_path, trained):
    first = small_sweep(out=tmp_path)
    trained.clear()
    assert_same(first, small_sweep(out=tmp_path))
    small_sweep(out=tmp_path, runs=5, rank_by="regret")
    assert not trained

    small_sweep(out=tmp_path, runs=13)
    assert sum(trained) == 2 + FINALISTS
    trained.clear()
    larger = small_sweep(out=tmp_path, runs=13, alpha=[0.1, 0.5, 0.001])
    assert sum(trained) == 13
    assert_same(larger, small_sweep(runs=13, alpha=[0.1, 0.5, 0.001]))


def test_a_stopped_sweep_carries_on(tmp_path, trained):
    stop = Event()
    with pytest.raises(KeyboardInterrupt):
        small_sweep(out=tmp_path, stop=stop, progress=lambda fraction: fraction > 0.1 and stop.set(), **MANY)
    assert 0 < (kept := saved_runs(tmp_path)) < 12 * 12
    trained.clear()
    resumed = small_sweep(out=tmp_path, **MANY)
    assert sum(trained) == 12 * (12 + FINALISTS) - kept
    assert_same(resumed, small_sweep(**MANY))


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_a_full_disk_loses_nothing(writes, tmp_path, monkeypatch):
    left, real = iter(range(writes)), os.fsync

    def fsync(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(descriptor)

    undisturbed = small_sweep(**MANY)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(tabrl.InputError, match=r"No space left.*same command"):
            small_sweep(out=tmp_path, **MANY)
    assert (saved_runs(tmp_path) > 0) == (writes == 2)
    assert_same(small_sweep(out=tmp_path, **MANY), undisturbed)


def test_a_csv_that_windows_holds_open_is_named_and_costs_no_other_report(tmp_path, monkeypatch):
    def replace(draft, target):
        if target.name == "runs.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        draft.rename(target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(tabrl.InputError, match=r"runs\.csv: Access is denied\. Close it"):
        small_sweep(out=tmp_path)
    assert (tmp_path / "report.html").exists()


def test_damaged_work_is_done_again(tmp_path):
    first = small_sweep(out=tmp_path)
    cut, flipped, *_ = (tmp_path / "work").iterdir()
    cut.write_bytes(cut.read_bytes()[:300])
    data = bytearray(flipped.read_bytes())
    data[-400] ^= 1
    flipped.write_bytes(data)
    assert_same(first, small_sweep(out=tmp_path))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"episodes": 41}, r"different experiment: it has episodes 40 \(not 41\)"),
        ({"seed": 1}, "different experiment: it has seed"),
        ({"alpha": [0.7, 0.8]}, "list the new values along with the old"),
        ({"agent": "sarsa"}, r"agent q-learning \(not sarsa\)"),
        ({"world": "gridworld"}, r"world cliff \(not gridworld\)"),
        ({"world_options": {"time_limit": 9}}, "different version of cliff"),
    ],
)
def test_another_experiment_is_refused(change, words, tmp_path):
    small_sweep(out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(tabrl.InputError, match=words):
        small_sweep(out=tmp_path, **change)
    assert contents(tmp_path) == before


def test_an_edited_map_is_refused(tmp_path):
    options = {"out": tmp_path / "out", "world": ["cliff", {"name": "gridworld", "map": tmp_path / "map.txt"}]}
    (tmp_path / "map.txt").write_text("S..\n..G\n")
    small_sweep(**options)
    (tmp_path / "map.txt").write_text("S.X\n..G\n")
    with pytest.raises(tabrl.InputError, match="different version of gridworld"):
        small_sweep(**options)


def test_an_edited_rule_is_refused_unless_it_did_no_work(tmp_path):
    options = {"out": tmp_path / "out", "agent": write_rule(tmp_path)}
    (tmp_path / "helpers.py").write_text(HELPERS.replace("* error", "* eror"))
    with pytest.raises(tabrl.InputError, match="eror is not defined"):
        small_sweep(**options)
    write_rule(tmp_path)
    small_sweep(**options)
    (tmp_path / "helpers.py").write_text(HELPERS.replace("* error", "* error / 2"))
    with pytest.raises(tabrl.InputError, match="different rule for mine"):
        small_sweep(**options)


def test_an_environment_is_the_same_when_its_lines_have_only_moved(tmp_path, trained):
    source = """
class Coin(gymnasium.Env):
    prize: float = 1.0
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    def __init__(self, sides: NeverImported = 2): pass
    def reset(self, *, seed: NeverImported = None, options=None): return 0, {}
    def step(self, action): return 1, self.prize * action, True, False, {}
"""

    def sweep(text):
        exec(text, program := {"gymnasium": gymnasium, "__name__": "program"})
        small_sweep(out=tmp_path, world=program["Coin"]())

    sweep(source)
    trained.clear()
    sweep(f"# a new first line\n{source}")
    assert trained == []
    with pytest.raises(tabrl.InputError, match="different version"):
        sweep(source.replace("1.0", "2.0"))


def test_an_edited_built_in_rule_is_refused(tmp_path, monkeypatch):
    small_sweep(out=tmp_path)
    monkeypatch.setattr(type(tabrl.algorithms()["sarsa"]), "source", "edited")
    with pytest.raises(tabrl.InputError, match="different rule for q-learning"):
        small_sweep(out=tmp_path)


def test_a_built_in_rule_that_was_only_rewritten_carries_on(tmp_path):
    small_sweep(agent="double-q", out=tmp_path)
    manifest = json.loads((tmp_path / "experiment.json").read_bytes())
    manifest["sources"]["double-q"] = "d8815d455e3006f10a979955"
    (tmp_path / "experiment.json").write_text(json.dumps(manifest))
    assert small_sweep(agent="double-q", out=tmp_path, runs=13).rows[0].runs == 13


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("report.html", "mine", "not a sweep's"),
        ("experiment.json", "[1", "damaged"),
        ("experiment.json", '{"title": "mine"}', "not a sweep's"),
        ("experiment.json", '{"tabrl_sweep": 2}', "Upgrade tabrl"),
    ],
)
def test_other_files_are_left_alone(name, text, words, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(tabrl.InputError, match=words):
        small_sweep(out=tmp_path)
    assert (tmp_path / name).read_text() == text
    with pytest.raises(tabrl.InputError, match="as a folder"):
        small_sweep(out=tmp_path / name)


def sample_sweep(folder, runs=4):
    world = tabrl.MDP.from_table([[[(0.5, 0, -1, False), (0.5, 0, 3, True)], [(1.0, 0, 1, True)]]], start=0)
    return tabrl.sweep(world, "q-learning", alpha=[0.1, 0.5], runs=runs, episodes=30, out=folder)


def test_format_1_opens_in_a_later_release_which_does_not_add_to_it(tmp_path, trained, monkeypatch):
    real = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: "99.0" if name == "tabrl" else real(name))
    folder = shutil.copytree(SAMPLE, tmp_path / "sample")
    result = sample_sweep(folder)
    assert not trained
    assert result.versions["tabrl"] == "0.1.0"
    assert [row.mean.mean for row in result.rows] == pytest.approx([1.0, 0.75])
    with pytest.raises(tabrl.InputError, match=r"tabrl 0\.1\.0 did the work"):
        sample_sweep(folder, runs=5)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
def test_commands_that_are_killed_interrupted_and_doubled_give_the_undisturbed_result(tmp_path, run):
    words = "sweep cliff q-learning sarsa --alpha 0.1,0.2,0.3 --epsilon 0.05,0.1 --runs 1500 --json --out"
    folder = tmp_path / "disturbed"
    for blow, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)):
        kept = saved_runs(folder)
        with start("-m", "tabrl", *words.split(), folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                wait_until(lambda kept=kept: saved_runs(folder) > kept)
                process.send_signal(signal.SIGSTOP)  # so that it cannot finish first
                second, _, complaint = run(f"{words} {folder}")
                process.send_signal(blow)
                process.send_signal(signal.SIGCONT)
                assert process.wait(60) == status
            finally:
                process.kill()
        assert (second, complaint.startswith("Another sweep is using")) == (2, True)
    (folder / "work" / ".left-by-a-kill.part").write_text("half")
    resumed, undisturbed = (json.loads(run(f"{words} {name}")[1]) for name in ("disturbed", "calm"))
    assert resumed == undisturbed
    assert saved_runs(folder) == 1500 * (12 + FINALISTS)
    assert not list(folder.rglob("*.part"))
    for name in ("runs.csv", "report.html"):
        assert (folder / name).read_bytes() == (tmp_path / "calm" / name).read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
def test_a_second_ctrl_c_leaves_a_rule_that_never_returns(tmp_path):
    rule = "def stuck(agent, step):\n    while agent.gamma < 1:\n        agent.q[0, 0] = agent.q[0, 0] / 2 + 1\n"
    (tmp_path / "stuck.py").write_text(f"from tabrl import algorithm\n@algorithm('stuck')\n{rule}")
    with start("-m", "tabrl", "sweep", "cliff", tmp_path / "stuck.py", "--out", tmp_path) as process:
        try:
            wait_until((tmp_path / "work").exists)
            for _ in range(2):
                time.sleep(2.5)
                process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()


def test_a_piece_needs_little_memory_however_many_runs_there_are():
    setup = tabrl.train("cliff", runs=1, episodes=1).extended(9999, None).setup
    assert work.piece_size(setup, 10**6) <= 200
