"""Programs that crash, hang, litter or wait for someone; notebooks; folders."""

import csv
import json

import psutil
import pytest
from diagnosis.corpus.written import PROGRAMS

import tabrl

GOOD = (PROGRAMS / "bare_lists.py").read_text(encoding="utf-8")
WORLD = GOOD.split("random.seed(0)")[0]
END = GOOD.count("\n")
FAULTY = GOOD.removeprefix(WORLD).replace("max(Q[s2])", "max(Q[s])")


@pytest.fixture
def check(tmp_path):
    def check(source, name="program.py", **options):
        (tmp_path / name).write_text(source, encoding="utf-8")
        return tabrl.check(tmp_path / name, **options)

    return check


def only(found):
    (finding,) = found.findings
    return finding.code, finding.severity, finding.line


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Homework"}, *code]})


def test_a_crash_is_explained_and_what_came_before_is_still_checked(check):
    found = check(GOOD + "Q[99][0] = 1.0\n")
    assert (found.rule, only(found)) == ("q-learning", ("crash", "fault", END + 1))
    assert "IndexError" in found.findings[0].message
    assert "as large as" in found.findings[0].fix


def test_the_newest_syntax_is_followed(check):
    found = check("""\
lazy import gymnasium as gym
lazy from numpy import random, zeros
type State = int
def best[Row](row: NeverImported) -> float: return max([*part for part in (row[:2], row[2:])])
env, Q, rng = gym.make("CliffWalking-v1"), zeros((48, 4)), random.default_rng(0)
for episode in range(50):
    s, done = env.reset(seed=episode)[0], False
    while not done:
        a = int(rng.integers(4) if rng.random() < 0.1 else Q[s].argmax())
        s2, r, done, _, _ = env.step(a)
        Q[s, a] += 0.5 * (r + 0.9 * best(Q[s2]) - Q[s, a])
        s, note = s2, t"{s}"
""")
    assert (found.verdict, found.rule, found.alpha, found.gamma) == ("correct", "q-learning", 0.5, 0.9)


def test_a_syntax_error_has_its_line(check):
    assert only(check("x = 1\nif x\n    pass\n")) == ("crash", "fault", 2)


@pytest.mark.parametrize("line", ["import not_installed_here", "int(input('Episodes? '))", "open('data/maze.txt')"])
def test_what_is_not_the_programs_fault_is_not_passed_either(check, line):
    found = check(f"{line}\n{GOOD}")
    assert (found.verdict, only(found)) == ("unverified", ("could-not-run", "note", 1))


def test_an_episode_that_never_ends(check):
    found = check(GOOD + "s, done = env.reset(), False\nwhile not done:\n    s, r, done = env.step(0)\n")
    assert (found.rule, only(found)) == ("q-learning", ("endless-episode", "fault", END + 3))


@pytest.mark.slow
def test_a_world_that_never_reports_its_goal(check):
    found = check(GOOD.replace("max(0, self.s + (1 if a else -1))", "(self.s + (1 if a else -1)) % 12"))
    assert (found.rule, only(found)) == ("q-learning", ("endless-episode", "fault", END - 2))


def test_the_cause_of_an_endless_episode_is_reported_in_its_place(check):
    source = GOOD.replace("        s = s2\n", "").replace("== 12", "== 10**6").replace("range(13)", "range(10**5)")
    assert check(source, max_steps=60_000).codes("fault") == ["state-not-advanced"]


def test_a_loop_with_no_steps_is_stopped_though_it_catches_everything(check):
    source = GOOD + "while True:\n    try:\n        x = 1\n    except BaseException:\n        pass\n"
    assert only(check(source, max_seconds=1)) == ("endless-loop", "fault", END + 1)


@pytest.mark.parametrize("world", ["FrozenLake-v1", "CliffWalking-v1"])
def test_a_reset_outside_the_loop_is_reported_without_its_symptoms(check, world):
    source = f"""import gymnasium as gym, numpy as np
env, rng = gym.make("{world}"), np.random.default_rng(0)
Q = np.zeros((48, 4))
s, _ = env.reset(seed=0)
for episode in range(200):
    done = False
    while not done:
        a = rng.integers(4) if rng.random() < 0.3 else Q[s].argmax()
        s2, r, done, _, _ = env.step(a)
        Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() - Q[s, a])
        s = s2
"""
    assert only(check(source, grade=False)) == ("never-reset", "fault", 9)


@pytest.mark.parametrize(("after_the_end", "faults"), [(12, ["never-reset"]), (0, [])])
def test_a_world_of_its_own_needs_no_reset_only_if_it_restarts_itself(check, after_the_end, faults):
    source = f"""import random
class Line:
    def reset(self):
        self.s = 0
        return 0
    def step(self, a):
        done = a == 0 or self.s >= 11
        self.s = {after_the_end} if done else self.s + 1
        return self.s, -1, done
random.seed(0)
env, Q = Line(), [[0.0, 0.0] for _ in range(13)]
s = env.reset()
for step in range(2000):
    a = int(step < 5 or random.random() < 0.2)
    s2, r, done = env.step(a)
    Q[s][a] += 0.1 * (r + 0.9 * (not done) * max(Q[s2]) - Q[s][a])
    s = s2
"""
    assert check(source).codes("fault") == faults


def test_stepping_on_past_a_time_limit_is_no_fault(check):
    source = """import gymnasium as gym, numpy as np
env, rng = gym.make("CliffWalking-v1", max_episode_steps=5), np.random.default_rng(0)
Q = np.zeros((48, 4))
s, done = env.reset(seed=0)[0], False
while not done:
    a = rng.integers(4)
    s2, r, done, _, _ = env.step(a)
    Q[s, a] += 0.5 * (r + 0.9 * Q[s2].max() - Q[s, a])
    s = s2
"""
    assert check(source, grade=False).codes("fault") == []


def test_a_long_program_is_judged_on_what_it_has_done(check):
    found = check(GOOD.replace("range(300)", "range(10**9)"), max_steps=5000)
    assert (found.verdict, only(found)) == ("correct", ("stopped-early", "note", None))


def test_no_window_pause_or_question_holds_it_up(check):
    source = f"""{GOOD}
import time, tkinter, pygame
from tkinter import *
time.sleep(600)
input("Press Enter ✓")
class App(tkinter.Tk):
    pass
Canvas(App(), width=3).pack()
Tk().mainloop()
pygame.init()
pygame.display.set_mode((10, 10))
while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    pygame.time.Clock().tick(1)
raise SystemExit
"""
    assert check(source).findings == ()


def test_it_finds_its_modules_and_data_and_leaves_the_folder_as_it_was(check, tmp_path):
    (tmp_path / "line.py").write_text(WORLD)
    (tmp_path / "learning.py").write_text(f"from line import *\n{FAULTY}")
    (tmp_path / "notes.txt").write_text("mine")
    source = """import pathlib, sys
assert open("notes.txt").read() == "mine" and sys.argv[1:] == ["--fast"]
open("notes.txt", "w").close()
(pathlib.Path(__file__).parent / "litter.npy").touch()
import learning
"""
    found = check(source, arguments=["--fast"])
    assert only(found) == ("wrong-next-state", "fault", 9)
    assert found.findings[0].evidence[0].startswith("learning.py, line 9")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["learning.py", "line.py", "notes.txt", "program.py"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_nothing_that_it_starts_is_left_running(check, tmp_path):
    start = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    check(f"import subprocess, sys\nopen({str(tmp_path / 'pid')!r}, 'w').write(str({start}.pid))\n")
    try:
        child = psutil.Process(int((tmp_path / "pid").read_text()))
        psutil.wait_procs([child], timeout=0.5)
        assert child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        pass


def test_a_programs_own_fallbacks_are_left_to_work(check):
    source = """try:
    import gym
except ImportError:
    import gymnasium as gym
try:
    env = gym.make("Taxi-v3")
except Exception:
    env = gym.make("Taxi-v4")
out = env.reset()
state = out[0] if isinstance(out, tuple) else out
try:
    state, reward, done, info = env.step(0)
except ValueError:
    pass
"""
    assert check(source).codes("fault") == []


def test_the_hooks_change_nothing_that_the_program_computes(check):
    source = f"""{GOOD}
import numpy as np
order, grid, reward = [], np.zeros((3, 3)), 2
def seen(x):
    order.append(x)
    return x
grid[seen(1), seen(slice(None))] += seen(reward)
grid[0][1:], grid[2, 2] = [4, 5], 6
for grid[0, 0] in range(3):
    pass
match reward:
    case int(r) if r > 1:
        order.append(f"{{r=}}")
assert order == [1, slice(None), 2, "r=2"] and grid.tolist() == [[2, 4, 5], [2, 2, 2], [0, 0, 6]]
"""
    assert check(source).verdict == "correct"


def test_a_notebook_with_magics(check):
    first = "!pip install gymnasium\n%matplotlib inline\nfrom IPython.display import clear_output\n" + WORLD
    last = "%%time\n" + FAULTY + "display(Q)"
    found = check(notebook(first, "%%bash\nexit 1", last), "work.ipynb")
    assert only(found) == ("wrong-next-state", "fault", 9)
    assert found.findings[0].evidence[0].startswith("work.ipynb, code cell 3, line 9")


UPDATE = "Q[s][a] += 0.1 * (r + 0.9 * max(Q[s2]) - Q[s][a])"
TABLE = "[[0.0, 0.0] for _ in range(13)]"
LIMITED = ("    while not done:\n", "    for _ in range(40):\n        if done: break\n")
COUNTED = ("for _ in range(300):", "episode = 0\nwhile episode < 300:")
SLIPS = {
    "shared-rows": ("faulty", (TABLE, "[[0.0] * 2] * 13"), LIMITED),
    "endless-loop": ("faulty", COUNTED),
    "update-outside-loop": (
        "faulty",
        (f"        {UPDATE}\n        s = s2", f"        p, s = s, s2\n    s = p\n    {UPDATE}"),
        ("< 0.1", "< 1"),
        LIMITED,
    ),
    "table-forgotten": ("unverified", ("    s, done =", f"    Q = {TABLE}\n    s, done =")),
    "prefers-worst": (
        "unverified",
        ("index(max(", "index(min("),
        ("1 if a else -1", "1 if a else 2"),
        ("== 12", ">= 11"),
    ),
    "stopped-early": ("correct", COUNTED, ("    s, done =", "    episode += 1e-9\n    s, done =")),
}


def edited(*edits):
    source = GOOD
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return source


@pytest.mark.slow
@pytest.mark.parametrize("code", SLIPS)
def test_a_slip_that_leaves_the_formula_right(check, code):
    verdict, *edits = SLIPS[code]
    found = check(edited(*edits), max_steps=20_000)
    assert (found.verdict, found.codes("fault") or found.codes("note")[:1]) == (verdict, [code])


@pytest.mark.slow
def test_values_that_are_rounded_and_have_long_settled(check):
    rounded = "Q[s][a] = round(Q[s][a] + 0.5 * (r + 0.9 * max(Q[s2]) - Q[s][a]), 4)"
    found = check(edited((UPDATE, rounded)))
    assert (found.verdict, found.alpha, found.gamma) == ("correct", 0.5, 0.9)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "dtype", "faults"),
    [("Q.loc[s, a]", "float64", []), ("Q.at[s, a]", "float32", []), ("Q.loc[s][a]", "float64", ["old-api"])],
)
def test_a_pandas_table(check, cell, dtype, faults):
    pytest.importorskip("pandas", minversion="3")
    frame = f"pandas.DataFrame(0, range(13), range(2), '{dtype}')"
    edits = (TABLE, frame), ("Q[s][a]", cell), ("Q[s].index(max(Q[s]))", "Q.loc[s].idxmax()"), ("Q[s2]", "Q.loc[s2]")
    found = check("import pandas\n" + edited(*edits), max_steps=1000)
    assert (found.rule, found.alpha, found.gamma, found.codes("fault")) == ("q-learning", 0.1, 0.9, faults)


def test_the_table_can_be_named(check):
    shadow = "        other[s][a] += 0.5 * (r + 0.8 * max(other[s2]) - other[s][a])\n        s = s2"
    source = GOOD.replace("        s = s2", shadow).replace("env, Q", "other = [[0, 0] for _ in range(13)]\nenv, Q")
    assert check(source, table="other").alpha == 0.5
    with pytest.raises(tabrl.InputError, match="Q, other"):
        check(source, table="absent")


def test_a_class_gets_one_table_whatever_some_programs_do(run, tmp_path):
    programs = {
        "=ann.py": GOOD,
        "bo/line.py": WORLD,
        "bo/main.py": f"from line import *\n{FAULTY}",
        "cy.py": "import os\nos._exit(3)",
        "[red]di.ipynb": "not JSON",
    }
    (tmp_path / "class" / "bo").mkdir(parents=True)
    for name, source in programs.items():
        (tmp_path / "class" / name).write_text(source)
    status, out, _ = run("check class --csv marks.csv")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["file"]: (row["verdict"], row["faults"]) for row in csv.DictReader(file)}
    assert status == 1
    assert out.startswith("4 programs: 1 correct, 2 faulty, 1 unverified.")
    assert "[red]di.ipynb" in out
    assert rows == {
        "'=ann.py": ("correct", ""),
        "[red]di.ipynb": ("unverified", ""),
        "cy.py": ("faulty", "crash"),
        "bo/main.py": ("faulty", "wrong-next-state (line 9)"),
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.py", "There is no file"),
        ("notes.txt", "not a program"),
        ("empty", "holds no .py"),
        ("notes.txt --max-seconds 0", "above 0"),
        ("a.py b.py", "give their folder"),
        ("a.py --csv a.py", "write over"),
        ("a.py --csv notes.txt -- notes.txt", "would destroy it"),
    ],
)
def test_bad_input(run, tmp_path, arguments, words):
    (tmp_path / "notes.txt").touch()
    (tmp_path / "empty").mkdir()
    status, _, err = run(f"check {arguments}")
    assert status == 2
    assert words in err
