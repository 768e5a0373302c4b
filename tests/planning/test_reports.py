import json

import numpy as np
import pytest
from matplotlib.figure import Figure

import tabrl
from tabrl import MDP, solve
from tabrl.planning import facts, scoring
from tabrl.worlds import Grid


def test_the_report_leads_with_the_answer():
    lines = str(solve("cliff")).splitlines()
    assert lines[0] == "cliff: from the start, the best value is -7.458134."
    assert lines[2].startswith("Best score: -13,")
    assert any("[→]" in line for line in lines)


def test_plain_data():
    data = json.loads(json.dumps(solve("FrozenLake-v1").to_dict()))
    assert (data["start_value"], data["best_score"]) == pytest.approx((0.542026, 0.744190), abs=1e-6)
    assert (len(data["values"]), data["optimal_actions"][6]) == (16, [0, 2])


def test_names_stay_text():
    names = {"name": "[red]$\\a$", "state_names": ["<b>[/x]"], "action_names": ["[bold]go"]}
    world = MDP.from_table([[[(1.0, 0, 1.0, True)]]], **names)
    for text in (str(solve(world)), str(facts(world))):
        assert all(name in text for name in ("[red]", "<b>[/x]", "[bold]go"))
    assert "<b>" not in solve(world)._repr_html_()
    solve(world).plot(Figure()).draw_without_rendering()


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_an_unreachable_goal_is_reported(gamma):
    walled = Grid(rows=("S.#.G",))
    assert "No goal can be reached" in str(solve(walled, gamma))
    assert "No goal can be reached" in str(facts(walled))


def test_a_report_leaves_out_a_score_that_takes_long(monkeypatch):
    monkeypatch.setattr("tabrl.planning.solution.BEST_SCORE_EFFORT", 100)
    best = solve("FrozenLake-v1")
    assert "Best score: left out" in str(best)
    assert best.best_score == best.to_dict()["best_score"] == pytest.approx(0.744190)


def test_a_report_gives_up_early_on_a_best_score_that_cannot_settle_in_time(monkeypatch):
    sweeps, back_up = [], scoring._back_up
    monkeypatch.setattr(scoring, "_back_up", lambda *given: sweeps.append(1) or back_up(*given))
    lake, grid = tabrl.world("lake", size=40), tabrl.world("gridworld", size=40, slip=0.2)
    assert np.isnan(scoring.best_score(lake, 1000 * len(lake.reward)))
    assert len(sweeps) < 500
    assert scoring.best_score(grid, 200 * len(grid.reward)) == scoring.best_score(grid)


def test_facts_of_the_lake(oracle):
    world = tabrl.world("FrozenLake-v1")
    P, R = oracle.chain(world, np.full((16, 4), 0.25))
    sheet = facts(world)
    assert sheet.random_reward_chance == pytest.approx(sum(np.linalg.matrix_power(P, k)[0] @ R for k in range(100)))
    assert (sheet.time_limit, sheet.best_score) == (100, pytest.approx(0.744190))
    assert json.loads(json.dumps(sheet.to_dict()))["n_states"] == 16


def test_facts_of_grids(make):
    cliff = facts("cliff")
    assert (cliff.actions, cliff.starts, cliff.slip) == (["up", "right", "down", "left"], [36], 0)
    assert cliff.rewards == "-1 a step; -100 at a hazard; -1 on finishing"
    assert cliff.random_reward_chance == 0
    assert facts(make.lake(8, slip=0.2)).slip == pytest.approx(0.2)
    assert facts(Grid(rows=("S...", "...G"), wind=(0, 1, 1, 1))).slip == 0
