import io
import itertools

import numpy as np
from rich.console import Console

import tabrl
from tabrl import views


def printed(renderable, encoding="utf-8", width=80):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    Console(file=file, width=width).print(renderable)
    file.seek(0)
    return [line.rstrip() for line in file]


def test_two_cliffs_fit_side_by_side_with_their_routes_marked(cliff, best, route):
    shown = views.picture(cliff, policy=best.optimal_actions, route=route)
    lines = printed(views.to_text({"one": shown, "[red]two": shown}))
    assert len(lines) == 6
    assert lines[0].split() == ["one", "[red]two"]
    assert lines[3].replace(" ", "") == 2 * ("[→]" * 11 + "[↓]")
    assert lines[4].replace(" ", "") == 2 * "[S↑]CCCCCCCCCC[G]"
    assert lines[5].startswith("[ ] route  S start  C cliff")


def test_nine_moves_in_unicode_and_in_ascii(grid):
    world = grid(["..."] * 3, moves=tuple(itertools.product((-1, 0, 1), repeat=2)), wind=(0, 2, 1))
    text = views.to_text(views.picture(world, policy=range(9)))
    assert "".join(printed(text)[:4]).replace(" ", "") == "S↖↑↗←o→↙↓↘021"
    assert "".join(printed(text, "cp1252")[:4]).replace(" ", "") == "S7^9<o>1v3021"


def test_labels_and_titles_survive_a_console_that_cannot_print_them(grid):
    shown = views.picture(grid(["..G"], labels={1: "宝", 2: "终"}))
    assert printed(views.to_text({"ε": shown}), "ascii") == ["?", " S  ?  G", "S start  G goal ?"]


def test_a_large_grid_is_summed_up_in_blocks(grid):
    world = grid(["." * 300] * 299 + ["." * 299 + "G"])
    lines = printed(views.to_text(views.picture(world, policy=np.ones(90_000))))
    assert len(lines) == 13
    assert lines[11].split() == ["→"] * 11 + ["G"]
    assert "25x25 cells of 300x300" in lines[12]


def test_values_that_would_not_fit_are_not_wrapped(cliff, best):
    lines = printed(views.to_text(views.picture(cliff, values=best.values)), width=50)
    assert "1x2 cells" in " ".join(lines[4:])


def test_a_world_with_no_grid_says_where_the_agent_is(machine):
    text = str(views.to_text(views.picture(machine, agent_at=1)))
    assert "@<b>&" in text
    assert text.endswith("now in state <b>&")


def test_the_q_table_stars_greedy_actions_and_keeps_names_as_text(machine):
    lines = printed(views.q_table(machine, [[1, 0], [2, 2], [7, -3]]), "ascii")
    assert [line.split() for line in lines[:4]] == [
        ["state", "keep", "[red]new"],
        ["[/bold]", "*1.000", "0.000"],
        ["<b>&", "2.000", "2.000"],
        [r"$\nope$", "-", "*-3.000"],
    ]


def test_the_q_table_never_folds_a_number():
    world = tabrl.world("windy", kings=True, stay=True)
    assert views.plain_text(views.q_table(world, np.full((70, 9), -123.456), states=[0]), 80).count("-123.456") == 9


def test_the_q_table_leaves_out_cliffs_and_goals_and_says_when_it_is_cut(cliff, best, grid):
    assert views.q_table(cliff, best.q).row_count == 37
    assert "first 500 of 900" in views.q_table(grid(["." * 30] * 30), np.zeros((900, 4))).caption


def test_blackjack_has_the_textbooks_strategy_chart():
    world = tabrl.world("Blackjack-v1")
    lines = printed(views.to_text(views.picture(world, q=tabrl.solve(world).q)))
    chart = {int(total): marks for total, *marks in map(str.split, lines[1:19])}
    assert list(chart) == list(range(4, 22))
    sticks_from = [min(total for total in range(12, 22) if chart[total][column] == "S") for column in range(20)]
    assert sticks_from == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17, 19, 18, 18, 18, 18, 18, 18, 18, 19, 19]
    assert "down: player sum" in lines[-1]


def test_taxi_has_a_small_map_for_each_errand():
    world = tabrl.world("Taxi-v4")
    lines = printed(views.to_text(views.picture(world, q=tabrl.solve(world).q, layer="policy")))
    assert lines[1].split()[:6] == ["R", "to", "G", "R", "to", "Y"]
    assert lines[2].split()[:3] == ["0", "P", "←"]  # the passenger waits at the top left
    assert sum(line.count(" to ") for line in lines) == 16


def test_blocks_keep_the_rows_of_a_thin_map_and_draw_no_arrow_where_cells_disagree(grid):
    world = grid(["." * 480, "." * 480, "C" * 480])
    lines = printed(views.to_text(views.picture(world, policy=[*[1] * 480, *[0, 1, 2, 3] * 240])))
    assert [line.split()[-1] for line in lines[:3]] == ["→", ".", "C"]
    assert ". mixed actions" in lines[3]
