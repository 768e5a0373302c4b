"""Tables as people save them, the command, and what it draws."""

import csv
import io
import json
import os
import pickle
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import tabrl
from tabrl.diagnosis import tables

SAMPLES = Path(__file__).parent / "samples"
NAMES = ["up", "right", "down", "left"]
Q = np.round(np.random.default_rng(0).uniform(-9, -1, (48, 4)), 3)
ROWS = Q.tolist()
CELLS = [divmod(state, 12) for state in range(48)]


def read(path, world="cliff"):
    model = tabrl.world(world)
    return tables.arrange(tables.read(Path(path)).content, model)


def sheet(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


NUMBERED = [[state, *row] for state, row in enumerate(ROWS)]
SHEETS = {
    "bare": sheet(ROWS),
    "pandas": sheet([["", 0, 1, 2, 3], *NUMBERED]),
    "pandas, no index": sheet([[0, 1, 2, 3], *ROWS]),
    "pandas, index and state": sheet([["", "state", *NAMES], *([47 - at, *row] for at, row in enumerate(NUMBERED))]),
    "state and counted actions": sheet([["state", 0, 1, 2, 3], *NUMBERED]),
    "no header": sheet(NUMBERED[::-1]),
    "other titles": sheet([["s", "a0", "a1", "a2", "a3"], *NUMBERED]),
    "named in another order": sheet(
        [["State", "Left", "Down", "Q(right)", "q_up"], *([s, *r[::-1]] for s, *r in NUMBERED)]
    ),
    "an extra column": sheet([["state", *NAMES, "best"], *([*row, "up"] for row in NUMBERED)]),
    "row and column": sheet([["row", "col", *NAMES], *([*cell, *row] for cell, row in zip(CELLS, ROWS, strict=True))]),
    "tuples": sheet([["state", *NAMES], *([cell, *row] for cell, row in zip(CELLS, ROWS, strict=True))]),
    "a line a pair": sheet([["state", "action", "q"], *([s, NAMES[a], Q[s, a]] for s, a in np.ndindex(48, 4))]),
    "a line a pair, with visits": sheet([["s", "a", "q", "n"], *([s, a, Q[s, a], 7] for s, a in np.ndindex(48, 4))]),
    "a line a pair, bare": sheet([*CELLS[s], a, Q[s, a]] for s, a in np.ndindex(48, 4)),
    "a line a pair, the value first": sheet(
        [["q", "action", "state"], *([Q[s, a], a, s] for s, a in np.ndindex(48, 4))]
    ),
    "the state last": sheet([[*NAMES, "state"], *([*r, s] for s, *r in NUMBERED[::-1])]),
    "pairs as tuples": sheet(np.ndenumerate(Q)),
    "a row for each action": sheet([["", *range(48)], *([name, *Q.T[a]] for a, name in enumerate(NAMES))]),
    "a row for each action, bare": sheet(Q.T),
    "a row for each action, by cell": sheet(
        zip(["", "", 0, 1, 2, 3], *([*CELLS[s], *Q[s]] for s in range(48)), strict=True)
    ),
    "initials": sheet([["", *"LDRU"], *([f"State {s}", *r[::-1]] for s, *r in NUMBERED)]),
    "Chinese": sheet([["状态", *"左下右上"], *([s, *r[::-1]] for s, *r in NUMBERED)]),
    "counted titles and an extra column": sheet([["a0", "a1", "a2", "a3", "best"], *([*row, 1] for row in ROWS)]),
    "printed by NumPy": str(Q),
    "printed by Python": str(dict(enumerate(ROWS))),
    "semicolons": sheet([["state", *NAMES], *NUMBERED], delimiter=";").replace(".", ","),
    "tabs": sheet([["state", *NAMES], *NUMBERED], delimiter="\t"),
    "a title, a mark and blank lines": "\ufeffMy table\n\n" + sheet([["state", *NAMES], *NUMBERED]) + ",,,,\n\n",
}


@pytest.mark.parametrize("form", SHEETS)
def test_a_sheet(tmp_path, form):
    (tmp_path / "q.csv").write_text(SHEETS[form], encoding="utf-8", newline="")
    np.testing.assert_array_equal(read(tmp_path / "q.csv"), Q)


@pytest.mark.parametrize("as_json", [False, True])
def test_an_empty_cell_is_passed_over_and_is_no_divergence(tmp_path, as_json):
    rows = tabrl.solve("cliff").q.tolist()
    rows[0], rows[25][2], rows[36][1] = [None] * 4, None, None  # as 0, these two would lead off the cliff
    path = tmp_path / ("q.json" if as_json else "q.csv")
    lines = [["state", *NAMES], *([cell, *row] for cell, row in zip(CELLS, rows, strict=True))]
    path.write_text(json.dumps(rows) if as_json else sheet(lines), newline="")
    diagnosis = tabrl.doctor(path, "cliff")
    assert (diagnosis.score, [(each.code, each.severity) for each in diagnosis.findings]) == (
        -13,
        [("empty-cells", "note")],
    )


def test_a_first_row_that_counts_up_is_still_a_row(tmp_path):
    q = np.vstack([np.arange(4), Q[1:]])
    np.savetxt(tmp_path / "q.csv", q, "%g", ",")
    np.testing.assert_array_equal(read(tmp_path / "q.csv"), q)


WRITERS = {
    "q.npy": lambda path: np.save(path, Q),
    "grid.npy": lambda path: np.save(path, Q.reshape(4, 12, 4)),
    "sideways.npy": lambda path: np.save(path, Q.T),
    "one.npz": lambda path: np.savez(path, Q),
    "several.npz": lambda path: np.savez_compressed(path, Q_table=Q, visits=np.ones((48, 4)), gamma=0.9),
    "savetxt.txt": lambda path: np.savetxt(path, Q, header="up right down left"),
    "aligned.txt": lambda path: np.savetxt(path, Q, "%10.3f"),
    "lists.json": lambda path: path.write_text(json.dumps(ROWS)),
    "keys.json": lambda path: path.write_text(json.dumps(dict(enumerate(ROWS)))),
    "tuples.json": lambda path: path.write_text(
        json.dumps({str(tuple(np.array(c))): Q[s].tolist() for s, c in enumerate(CELLS)})
    ),
    "pairs.json": lambda path: path.write_text(
        json.dumps({str((CELLS[s], NAMES[a])): Q[s, a] for s, a in np.ndindex(48, 4)})
    ),
    "wrapped.json": lambda path: path.write_text(json.dumps({"episodes": 5, "q_table": ROWS})),
    "rows.pkl": lambda path: path.write_bytes(pickle.dumps(dict(zip(np.arange(48), Q, strict=True)))),
    "default.pkl": lambda path: path.write_bytes(pickle.dumps(defaultdict(int, np.ndenumerate(Q)))),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file(tmp_path, name):
    WRITERS[name](tmp_path / name)
    np.testing.assert_array_equal(read(tmp_path / name), Q)


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize("array", [Q, np.asfortranarray(Q), Q.astype(">f8"), Q.astype(np.float32)])
def test_an_array_in_any_pickle(tmp_path, array, protocol):
    (tmp_path / "q.pkl").write_bytes(pickle.dumps({"qtable": array}, protocol))
    np.testing.assert_array_equal(read(tmp_path / "q.pkl"), array)


@pytest.mark.parametrize(
    "table",
    [
        ROWS,
        [dict(zip(NAMES, row, strict=True)) for row in ROWS],
        {f"{s}_{a}": Q[s, a] for s, a in np.ndindex(48, 4)},
        dict(zip(CELLS, ROWS, strict=True)),
        {name: {str(s): row[a] for s, row in enumerate(ROWS)} for a, name in enumerate(NAMES)},
        {(cell, a): Q[s, a] for s, cell in enumerate(CELLS) for a in range(4)},
        {s: dict(zip(NAMES[::-1], row[::-1], strict=True)) for s, row in enumerate(ROWS)},
    ],
)
def test_a_table_in_python(table):
    np.testing.assert_array_equal(tables.arrange(table, tabrl.world("cliff")), Q)


@pytest.mark.slow
def test_a_data_frame_is_read_by_its_labels():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(Q, columns=NAMES).iloc[::-1, ::-1]
    for table in (frame, frame.T, frame.stack()):
        np.testing.assert_array_equal(tables.arrange(table, tabrl.world("cliff")), Q)


def test_blackjack_by_its_observations(tmp_path):
    q = tabrl.solve("Blackjack-v1").q.reshape(32, 11, 2, 2)
    seen = [(total, card, ace) for total in range(4, 22) for card in range(1, 11) for ace in (False, True)]
    rows = {str(key): q[key[0], key[1], int(key[2])].tolist() for key in seen if not key[2] or key[0] > 11}
    (tmp_path / "q.json").write_text(json.dumps(rows))
    assert tabrl.doctor(tmp_path / "q.json", "Blackjack-v1").regret == 0


def test_a_course_file_names_its_own_world(run):
    status, out, _ = run(f"doctor '{SAMPLES / 'q-learning.pkl'}' --json")
    data = json.loads(out)
    assert (status, data["world"], data["gamma"], data["regret"], data["score"]) == (0, "FrozenLake-v1", 0.95, 0, 1)


def test_a_course_file_may_name_a_retired_world(tmp_path):
    model = {"env_id": "Taxi-v3", "max_steps": 99, "gamma": 0.95, "qtable": np.array(tabrl.solve("Taxi-v4", 0.95).q)}
    (tmp_path / "q.pkl").write_bytes(pickle.dumps(model))
    assert tabrl.doctor(tmp_path / "q.pkl").score == pytest.approx(7.93)


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_reading_runs_no_code(run):
    Path("q.pkl").write_bytes(pickle.dumps({"qtable": MakesAFolder()}))
    np.save("q.npy", np.array([MakesAFolder()], object))
    np.savez("q.npz", q=np.array([MakesAFolder()], object))
    Path("world.py").write_text("import os; os.mkdir('ran')")
    for at, name in enumerate(["world:Env-v0", "world.py"]):
        Path(f"{at}.pkl").write_bytes(pickle.dumps({"env_id": name, "qtable": Q}))
    for command in ("q.pkl --world cliff", "q.npy --world cliff", "q.npz --world cliff", "0.pkl", "1.pkl"):
        status, _, err = run(f"doctor {command}")
        assert status == 2
        assert "could run code" in err or "not a plain Gymnasium id" in err
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("q.pkl", "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
        ("q.pkl", "", "damaged"),
        ("q.npy", "1,2,3", "damaged"),
        ("q.npz", "PK\x03\x04", "damaged"),
        ("q.xlsx", "", "file name ends in"),
        ("q.json", "{0: [1]}", "Line 1 is not JSON"),
        ("q.json", '"text"', "no rows of numbers"),
        ("q.json", "[[1, 2], [3]]", "rows of equal length"),
        ("q.json", '{"48": [0, 0, 0, 0]}', "'48' is not a state of cliff"),
        ("q.json", '{"3": 0.5}', "has one number"),
        ("q.json", '{"3": {"jump": 1}}', "'jump' is not an action"),
        ("q.json", '{"3": [1, 2]}', "a value for each of 4 actions"),
        ("q.json", json.dumps(np.zeros((12, 4, 4)).tolist()), "Reorder its axes"),
        ("q.json", json.dumps([0] * 48), "as a policy does"),
        ("q.csv", "", "no rows of numbers"),
        ("q.csv", sheet(ROWS[:16]), "shape (16, 4), but cliff needs (48, 4)"),
        ("q.csv", sheet([*ROWS[:5], [1, "x", 2, 3], *ROWS[6:]]), "Line 6, cell 2: 'x' is not a number"),
        ("q.csv", sheet([*ROWS[:5], [1, 2], *ROWS[6:]]), "Line 6 has 2 cells"),
        ("q.csv", sheet(row[:-1] for row in NUMBERED), "leaves 3 for the 4 actions"),
        ("q.csv", sheet([*NUMBERED, NUMBERED[3]]), "Line 49 repeats '3'"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_it(run, name, content, complaint):
    Path(name).write_text(content, newline="")
    status, out, err = run(f"doctor {name} --world cliff")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert err.startswith(f"{name}: ")
    assert complaint in err


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("q.npy", "--world cliff"),
        ("absent.npy --world cliff", "Cannot read absent.npy"),
        ("q.npy --set size=3", "Name it with --world"),
        ("q.npy --world cliff --actions up,up,down,left", "each of these once"),
        ("q.npy --world cliff --gamma 2", "gamma must be"),
        ("q.npy --world cliff --seconds -1", "seconds must be"),
        ("result.npz --world windy", "knows its own world"),
    ],
)
def test_options_that_make_no_sense(run, command, complaint):
    np.save("q.npy", Q)
    tabrl.train("cliff", runs=1, episodes=1).save("result.npz")
    status, _, err = run(f"doctor {command}")
    assert status == 2
    assert complaint in err


def test_the_exit_status_and_the_json_tell_of_a_fault(run):
    assert "tabrl doctor" in run("train cliff --alpha 0.01 --runs 20 --save slow.npz")[1]
    assert "tabrl doctor" not in run("compare cliff q-learning sarsa --runs 20 --save fine.npz")[1]
    assert run("doctor fine.npz --world cliff")[0] == 0
    status, out, _ = run("doctor slow.npz --json --seconds 0 --plot slow.png")
    data = json.loads(out)
    assert (status, data["score"], data["best_score"]) == (1, -10_000, -13)
    assert {"code", "severity", "message", "line"} <= data["findings"][0].keys()
    assert Path("slow.png").read_bytes().startswith(b"\x89PNG")


def test_a_command_is_printed_whole_however_narrow_the_terminal(run, monkeypatch):
    run("train cliff --alpha 0.01 --runs 20 --save slow.npz")
    command = tabrl.doctor("slow.npz").advice[0].recipe.command
    monkeypatch.setenv("COLUMNS", "50")
    assert command in run("doctor slow.npz")[1]


def test_a_notebook_shows_the_map_and_the_table_with_names_as_text():
    world = tabrl.world("cliff").with_details(name="<b>[red]", action_names=("<i>", "r", "d", "l"))
    diagnosis = tabrl.doctor(Q, world)
    page = diagnosis._repr_mimebundle_()["text/html"]
    assert "<svg" in page
    assert "<table>" in page
    assert "<b>" not in page
    assert "<i>" not in page
    assert "<b>[red]" in str(diagnosis)
