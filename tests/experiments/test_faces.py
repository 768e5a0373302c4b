"""The command, the TOML file and the reports."""

import csv
import html
import json
import re
from pathlib import Path

import pytest
from commands import run_json
from matplotlib.figure import Figure
from sweeps import assert_same, small_sweep

import tabrl

SIZE = "--runs 8 --episodes 30"


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_command_prints_one_screen_and_writes_its_reports(run, tmp_path):
    status, out, err = run(f"sweep cliff q-learning sarsa --alpha 0.1,0.2,0.3,0.5 --epsilon 0.05,0.2 {SIZE} --out a/b")
    assert (status, out[:14]) == (0, "Best on cliff:")
    assert len(out.splitlines()) <= 24
    assert str(Path("a/b")) in err
    rows = rows_of(tmp_path / "a/b/runs.csv")
    assert len({(row["agent"], row["alpha"], row["epsilon"], row["run"]) for row in rows}) == len(rows) == 16 * 8
    last = rows[-1]
    alone = tabrl.train("cliff", last["agent"], alpha=last["alpha"], epsilon=last["epsilon"], runs=8, episodes=30)
    assert (float(last["online_return"]), float(last["regret"])) == (alone.online_returns[7], alone.regret[7])
    page = (tmp_path / "a/b/report.html").read_text(encoding="utf-8")
    assert re.findall(r'(?:src|href)="([^#].{9})', page) == ["data:image"]
    assert "numba 0." in page
    assert (tmp_path / "a/b/sweep.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.usefixtures("no_figure")
def test_the_report_holds_a_file_that_repeats_the_sweep(run, tmp_path):
    sets = "--set size=3,4 --set 'obstacles=[(1, 1), (0, 2)]' --set blocking=true"
    first = run_json(
        run, f"sweep cliff,gridworld sarsa q-learning:gamma=0.5 --alpha 0.1,1 {sets} {SIZE} --rank-by regret"
    )
    assert {entry.get("size") for entry in first["settings"]} == {None, 3, 4}
    (page,) = tmp_path.glob("sweep-*/report.html")
    toml = re.search(r'<pre id="request">(.*?)</pre>', page.read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "again.toml").write_text(html.unescape(toml), encoding="utf-8")
    assert run_json(run, "sweep again.toml --out elsewhere") == first


@pytest.mark.usefixtures("no_figure")
def test_a_file_finds_its_neighbours_and_gives_way_to_the_command_line(run, tmp_path):
    (study := tmp_path / "study").mkdir()
    (study / "map.txt").write_text("S..\n..G\n")
    text = """
        world = "gridworld"
        runs = 99
        episodes = 40
        out = "results"
        world-options.map = "map.txt"
        [[agents]]
        name = "q-learning"
        alpha = [0.1, 0.5]
    """
    (study / "sweep.toml").write_text(text, encoding="utf-8-sig")
    assert run_json(run, "sweep study/sweep.toml --runs 12")["settings"][0]["runs"] == 12
    assert (study / "results" / "runs.csv").exists()
    assert_same(
        tabrl.sweep(study / "sweep.toml", runs=12), small_sweep(tabrl.world("gridworld", map=study / "map.txt"))
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("worlds = [cliff]", "line 1"),
        ('worlds = ["cliff"]', "must list its agents"),
        ('worlds = "cliff"\nagents = [{alpha = 1}]', "needs a name"),
        ('worlds = "cliff"\nagents = 3', "Unknown agent"),
        ('worlds = "cliff"\nagents = "sarsa"\nalpha = [[0.1]]', "alpha"),
        ('worlds = "cliff"\nagents = "sarsa"\nworld_options = 3', "world_options"),
        ('worlds = "cliff"\nagents = "sarsa"\n[options]\nalpha = 1', "Unknown option"),
        ('worlds = "cliff"\nagents = "sarsa"\nstop = 1', "Unknown option"),
    ],
)
def test_a_bad_file_gets_one_clear_line(text, words, run, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    status, _, err = run("sweep bad.toml")
    assert (status, len(err.splitlines())) == (2, 1)
    assert words in err


@pytest.mark.usefixtures("no_figure")
def test_values_and_agents_may_be_listed_in_other_ways(run):
    usual = run_json(run, f"sweep cliff sarsa q-learning --alpha 0.1,0.5 {SIZE}")
    assert run_json(run, f"sweep cliff sarsa,q-learning --alpha '[0.1, 0.5]' {SIZE}") == usual
    assert "Put commas between values" in run("sweep cliff sarsa --alpha 0.1 0.5")[2]


def test_names_stay_text(tmp_path):
    name = r"=<script>[bold]$\nope$"
    result = small_sweep(tabrl.world("cliff").with_details(name=name), out=tmp_path)
    assert name in str(result)
    assert "<script>" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert rows_of(tmp_path / "runs.csv")[0]["world"] == f"'{name}"


def test_the_figure_shows_the_table_s_numbers():
    result = small_sweep(epsilon=[0.05, 0.1, 0.2])
    means = {tuple(row.setting.parameters.values()): row.mean.mean for row in result.rows}
    by_alpha, _, heat_map, _ = result.plot(Figure()).axes
    best = [max(means[alpha, epsilon] for epsilon in (0.05, 0.1, 0.2)) for alpha in (0.1, 0.5)]
    assert by_alpha.lines[0].get_xydata().tolist() == [[0.1, best[0]], [0.5, best[1]]]
    assert heat_map.images[0].get_array()[1, 2] == means[0.5, 0.2]


def test_one_world_can_be_drawn_alone():
    result = small_sweep(["cliff", "gridworld"])
    assert [ax.get_title("left") for ax in result.plot(Figure(), world="gridworld").axes] == ["gridworld"]
    with pytest.raises(tabrl.InputError, match='Did you mean "cliff"'):
        result.plot(world="clif")


@pytest.mark.usefixtures("no_figure")
def test_a_wide_table_keeps_its_names_and_numbers_whole(run):
    out = run(f"sweep cliff expected-sarsa --alpha 0.1,0.5 --epsilon 0.1,0.2 --gamma 0.9,1 --copies 1,2 {SIZE}")[1]
    assert len(re.findall(r"^ *\d+ expected-sarsa .* (?:± [\d.]+|-[\d.]+) ", out, re.MULTILINE)) == 12


@pytest.mark.parametrize(
    "options",
    [
        {"alpha": 0.5, "runs": 1, "world": {"name": "gridworld", "size": 3}},
        {"alpha": 0.5, "world": "gridworld", "world_options": {"size": [3, 4], "blocking": [True, False]}},
        {"epsilon": [0, 0.1], "rank_by": "steps", "episodes": 1},
        {"epsilon": [0.1], "temperature": [1, 2], "episodes": None, "steps": 1},
    ],
)
def test_odd_sweeps_have_reports_too(options, tmp_path):
    result = small_sweep(out=tmp_path, **options)
    assert html.escape(str(result).splitlines()[0]) in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_json_is_plain():
    assert json.loads(json.dumps(small_sweep().to_dict()))["settings"][1]["against_first"]["pairs"] == 12
