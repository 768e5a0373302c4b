"""The textbook: every figure holds, and the frame around them is sound."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from commands import run_json
from matplotlib.figure import Figure
from PIL import Image

import tabrl
from tabrl.experiments.book import Page, find_scripts
from tabrl.training import api

IDS = [script.id for script in find_scripts([])]
BRIEF = {"3.2", "3.5", "4.1", "4.2", "4.3", "6.5", "7.2", "7.4", "8.2", "8.4", "example-6.6", "four-by-three"}


def script(name, body="pass", title="Mine."):
    Path(name).write_text(f'"""{title}"""\ndef draw(page):\n    {body}\n', encoding="utf-8")


@pytest.mark.parametrize("id", [id if id in BRIEF else pytest.param(id, marks=pytest.mark.slow) for id in IDS])
def test_figure_holds_with_few_runs(id, tmp_path):
    book = tabrl.draw_book(id, out=tmp_path, quick=True)
    (plate,) = book.figures
    assert plate.holds, str(book)
    assert plate.checks
    assert plate.script.description
    with Image.open(plate.file) as picture:
        assert np.asarray(picture)[100:].std() > 5  # something is drawn below the title


def test_the_score_of_figure_8_8_is_the_exact_value():
    world = tabrl.world("random", states=30, actions=2, branching=3, gamma=1)
    successors, rewards = (column.reshape(30, 2, 4)[..., :3] for column in (world.next_state, world.reward))
    q = np.random.default_rng(0).integers(2, size=(30, 2)).astype(float)  # with many ties
    figure = find_scripts(["8.8"])[0].load()
    score = figure.start_value(q, successors, rewards.mean(axis=2), np.empty(30))
    assert score == pytest.approx(tabrl.evaluate(world, tabrl.planning.greedy(world, q)).start_value, abs=1e-4)


def test_a_wrong_algorithm_is_caught(tmp_path, monkeypatch):
    monkeypatch.setattr(api, "find_algorithm", lambda name: tabrl.algorithms()["q-learning"])
    book = tabrl.draw_book("6.5", out=tmp_path, quick=True)
    assert [check.holds for check in book.figures[0].checks] == [True, False]
    assert not book.holds
    assert "OFF" in str(book)


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["6.2"], ["6.2"]),
        (["Example", "6.2"], ["example-6.2"]),
        (["example-6.2", "ex6.2", "Fig. 6.2", "figure_6_2"], ["example-6.2", "6.2"]),
        (["6.6"], ["example-6.6"]),
        (["example 6.7", "exercise 6.10"], ["6.5", "exercise-6.9"]),
        ([12, 6.3], ["12.3", "12.6", "12.8", "6.3"]),
        (["four-by-three"], ["four-by-three"]),
    ],
)
def test_names(names, ids):
    assert [script.id for script in find_scripts(names)] == ids


def test_each_name_in_a_title_leads_to_its_own_script():
    for each in find_scripts([]):
        assert find_scripts([each.id, *map(" ".join, each.names)]) == [each]


def test_the_listing_is_in_order_and_draws_nothing(run):
    ids = [figure["id"] for figure in run_json(run, "book --list")["figures"]]
    assert len(ids) >= 38
    assert ids.index("2.1") < ids.index("8.8") < ids.index("12.3") < ids.index("four-by-three")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("3.2 9.9", 'no "9.9"'),
        ("figure-6.6", "--list"),
        ("example", "--list"),
        ("inf", "--list"),
        ("3.2 missing.py", "Cannot read missing.py"),
        ("3.2 broken.py", "broken.py, line 3"),
        ("3.2 figure_3_2.py", "same name"),
        ("3.2 --seed -1", "seed"),
        ("3.2 --workers 0", "workers"),
        ("3.2 --out broken.py", "Cannot make the folder"),
    ],
)
def test_bad_input_is_refused_before_any_work(run, arguments, words):
    script("broken.py", "(")
    script("figure_3_2.py")
    status, out, err = run(f"book {arguments}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err
    assert not Path("book").exists()


def test_json_and_an_index_that_keeps_earlier_figures(run):
    run_json(run, "book 3.5 --out a/b")
    (figure,) = run_json(run, "book 3.2 --out a/b")["figures"]
    assert (figure["id"], Path(figure["file"]), figure["holds"]) == ("3.2", Path("a/b/3.2.png"), True)
    page = Path("a/b/index.html").read_text(encoding="utf-8")
    assert page.index('src="./3.2.png"') < page.index('src="./3.5.png"')
    assert "8.789292" in page
    assert "figure_3_2.py" in page


def test_an_index_of_the_first_format_is_still_read(run):
    Path("book").mkdir()
    shutil.copy(Path(__file__).with_name("book-format-1.json"), "book/index.json")
    script("MINE.PY", title="Mine.  ")
    assert run_json(run, "book MINE.PY")["figures"][0]["title"] == "Mine"
    assert "you are the predictor" in Path("book/index.html").read_text(encoding="utf-8")


def test_somebody_elses_index_is_left_alone(run):
    Path("index.html").write_text("my site")
    assert run("book 3.2 --out .")[0] == 2
    assert Path("index.html").read_text() == "my site"


def test_one_failure_loses_nothing_else(run):
    script("raises.py", "1 / 0")
    script("misses.py", 'page.check("two", 2, 3, within=0.5)')
    status, out, _ = run("book raises.py misses.py 3.2 --json")
    raises, misses, good = json.loads(out)["figures"]
    assert (status, raises["holds"], misses["holds"], good["holds"]) == (1, False, False, True)
    assert (raises["file"], raises["error"]) == (None, "raises.py, line 3: ZeroDivisionError: division by zero")
    assert sorted(path.name for path in Path("book").glob("*.png")) == ["3.2.png", "misses.png"]


def test_ctrl_c_keeps_what_is_finished(run):
    script("stops.py", "raise KeyboardInterrupt")
    assert run("book 3.2 stops.py")[0] == 130
    assert "3.2.png" in Path("book/index.html").read_text(encoding="utf-8")


def test_a_scripts_text_stays_text(run):
    script("odd #1.py", 'page.note("<i>[/note]"); page.check("<u>[/what]", 1, 1)', title="<s>$a_b_c$ [/title]")
    status, out, _ = run("book 'odd #1.py'")
    assert status == 0
    assert all(text in out for text in ("[/title]", "[/note]", "[/what]"))
    page = Path("book/index.html").read_text(encoding="utf-8")
    assert not any(tag in page for tag in ("<s>", "<u>", "<i>["))
    assert 'src="./odd%20%231.png"' in page


@pytest.mark.parametrize(
    ("measured", "expected", "holds"),
    [
        (1.09, 1, True),
        (0.89, 1, False),
        (math.nan, 1, False),
        (math.inf, 1, False),
        ([1, 1], 1, False),
        ([], [1], False),
        ([1] * 50 + [2], [1] * 51, False),
    ],
)
def test_a_check_holds_only_if_every_number_is_near(measured, expected, holds):
    page = Page(Figure())
    page.check("it", measured, expected, within=0.1)
    assert page.checks[0].holds is holds


@pytest.mark.parametrize(("quick", "runs", "tolerance"), [(False, 2000, "0.06"), (True, 200, "0.17")])
def test_tolerances_widen_as_the_standard_error_does(quick, runs, tolerance):
    page = Page(Figure(), quick=quick)
    sample = page.sample(2000, reference_runs=10_000)
    sample.check("it", 0, 0, within=0.06)  # four standard errors, if one run's deviation is 0.61
    assert (sample.runs, page.checks[0].expected) == (runs, f"0 ± {tolerance}")
