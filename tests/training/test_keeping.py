"""Saving, loading, stopping and going on."""

import csv
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from small_worlds import assert_same_runs, random_world

import tabrl
from tabrl.errors import InputError

SAMPLE = Path(__file__).parent / "format-1.npz"
WORLD = random_world()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.npz"


@pytest.mark.parametrize(
    "options",
    [
        {"epsilon": "linear:1:0.1:80"},
        {"replay": 2, "buffer": 20},
        {"copies": 3},
        {"grade_every": 30, "changes": {40: random_world(1)}},
    ],
    ids=lambda options: next(iter(options)),
)
def test_a_loaded_result_trains_on_as_if_it_had_never_stopped(path, options):
    first = tabrl.train(WORLD, episodes=40, runs=3, **options)
    first.save(path)
    resumed, whole = tabrl.load(path).train_on(episodes=60), tabrl.train(WORLD, episodes=100, runs=3, **options)
    assert_same_runs(resumed, whole)
    assert str(resumed) == str(whole)
    np.testing.assert_array_equal(resumed.arrays["checkpoints"], whole.arrays["checkpoints"])
    assert first.train_on(episodes=1).returns.shape == (3, 41)
    assert first.episodes.tolist() == [40] * 3


def test_a_stop_keeps_what_was_learned(path):
    stop, options = threading.Event(), {"episodes": 3000, "runs": 20}
    with pytest.raises(tabrl.Interrupted) as caught:
        tabrl.compare(
            "gridworld", "monte-carlo", "sarsa", stop=stop, progress=lambda done: done > 0.001 and stop.set(), **options
        )
    partial = caught.value.result
    assert partial[0].steps.any()
    assert not partial[0].finished
    assert "stopped early" in str(partial)
    partial.save(path)
    for resumed, agent in zip(tabrl.load(path).train_on(), ["monte-carlo", "sarsa"], strict=True):
        assert_same_runs(resumed, tabrl.train("gridworld", agent, **options))


def test_the_first_format_still_opens():
    saved = tabrl.load(SAMPLE)
    assert [result.label for result in saved] == [
        "monte-carlo",
        "dyna-q",
        "sarsa-lambda",
        "double-q",
        "prioritized-sweeping",
        "q-learning:replay=1",
    ]
    assert saved[0].world.layout.cells.shape == (5, 5)
    for resumed in saved.train_on(steps=100):
        assert_same_runs(resumed, tabrl.train("gridworld", resumed.label, steps=300, runs=2))


def test_the_second_format_resumes_a_rule_from_another_python():
    """The sample was written by Python 3.13."""
    rule = SAMPLE.with_name("format_2_rule.py")
    resumed = tabrl.load(SAMPLE.with_name("format-2.npz")).train_on(steps=100, agent=rule)
    assert_same_runs(resumed, tabrl.train("gridworld", rule, steps=300, runs=2))


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    result = tabrl.train(WORLD, episodes=5, runs=2)
    result.save(path)
    before = path.read_bytes()

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        result.train_on(episodes=5).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def rewritten(path, change):
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())
    change(arrays, header)
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays, header: header.update(tabrl_result=99), "newer tabrl"),
        (lambda arrays, header: arrays.pop("0/runs/q"), "damaged"),
        (lambda arrays, header: arrays.update({"0/runs/q": np.zeros((2, 3, 2))}), "damaged"),
        (lambda arrays, header: arrays["0/runs/actors"]["state"].fill(99), "damaged"),
        (lambda arrays, header: arrays["0/runs/status"]["episodes"].fill(99), "damaged"),
        (lambda arrays, header: arrays.update({"0/runs/q": np.array([print], object)}), "damaged"),
        (lambda arrays, header: arrays.update({"0/runs/memory.alpha": np.zeros((2, 1, 1), int)}), "damaged"),
        (lambda arrays, header: header["results"][0]["settings"].update(alpha=7), "alpha must be"),
    ],
)
def test_an_altered_file_is_refused(path, change, message):
    tabrl.train(WORLD, "monte-carlo", episodes=5, runs=2).save(path)
    rewritten(path, change)
    with pytest.raises(InputError, match=message):
        tabrl.load(path).train_on(episodes=1)


def test_a_file_that_a_result_names_is_never_run(path, tmp_path):
    (tmp_path / "rule.py").write_text("raise SystemExit")
    tabrl.train(WORLD, episodes=5, runs=2).save(path)
    rewritten(path, lambda arrays, header: header["results"][0]["settings"].update(agent=str(tmp_path / "rule.py")))
    with pytest.raises(InputError, match="not built in"):
        tabrl.load(path).train_on(episodes=1)


def test_damage_anywhere_is_refused_or_harmless(path):
    result = tabrl.train(WORLD, episodes=5, runs=2)
    result.save(path)
    whole, refused = path.read_bytes(), 0
    for at in range(0, len(whole), 37):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            try:
                assert_same_runs(tabrl.load(path), result)
            except InputError:
                refused += 1
    assert refused > len(whole) / 37


def test_curves_export_to_csv(tmp_path):
    formula_like = tabrl.algorithm("=1+1")(tabrl.algorithms()["random"].rule)
    comparison = tabrl.compare(WORLD, "sarsa", formula_like, episodes=4, runs=2, grade_every=2)
    comparison.to_csv(tmp_path / "curves.csv")
    with (tmp_path / "curves.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["agent"] for row in rows] == ["sarsa"] * 8 + ["'=1+1"] * 8
    assert [float(row["return"]) for row in rows[:8]] == comparison[0].returns.ravel().tolist()
    assert [float(row["regret"]) for row in rows[1:8:2]] == comparison[0].regret_curve.ravel().tolist()


def test_the_same_tables_come_with_the_compiler_off(path):
    program = (
        "import sys, tabrl; tabrl.compare('gridworld', 'sarsa', 'monte-carlo', steps=400, runs=2).save(sys.argv[1])"
    )
    subprocess.run(
        [sys.executable, "-W", "error", "-c", program, path], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True
    )
    for plain in tabrl.load(path):
        assert_same_runs(plain, tabrl.train("gridworld", plain.label, steps=400, runs=2))
