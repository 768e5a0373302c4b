import subprocess
import sys

import numpy as np
import pytest

from tabrl import MDP, InputError, views

UP, RIGHT, DOWN, LEFT = range(4)


def test_only_cells_where_one_can_stand_have_values_and_arrows(grid):
    shown = views.picture(grid([".#C", "H!G"]), q=np.arange(24).reshape(6, 4))
    np.testing.assert_array_equal(shown.numbers, [3, np.nan, np.nan, np.nan, 19, np.nan])
    assert np.argwhere(shown.choices).tolist() == [[0, LEFT], [4, LEFT]]


def test_ties_are_all_shown_but_a_row_of_ties_is_no_decision(grid):
    q = [[0, 0, -1, 0], [0, 0, 0, 0], [2, 2, -np.inf, -np.inf], [-np.inf, 5, -np.inf, -np.inf], [np.nan, 0, 0, 1]]
    shown = views.picture(grid(["....."]), q=q)
    assert [np.flatnonzero(row).tolist() for row in shown.choices] == [[0, 1, 3], [], [], [1], []]
    assert shown.undecided.tolist() == [False, True, True, False, False]


@pytest.mark.parametrize("policy", [[1, 2], np.eye(4, dtype=bool)[[1, 2]], 0.025 + 0.9 * np.eye(4)[[1, 2]]])
def test_a_policy_may_be_actions_flags_or_probabilities(grid, policy):
    assert np.argwhere(views.picture(grid([".."]), policy=policy).choices).tolist() == [[0, 1], [1, 2]]


def test_a_tied_optimal_action_is_never_wrong_and_a_fall_costs_what_it_should(cliff, best):
    policy = best.policy.copy()
    policy[[0, 1, 25]] = RIGHT, DOWN, DOWN
    shown = views.picture(cliff, policy=policy, exact=best, layer="loss")
    assert np.flatnonzero(shown.wrong).tolist() == np.flatnonzero(shown.numbers > 0).tolist() == [25]
    eleven_steps, thirteen_steps = -(1 - 0.9**11) / 0.1, -(1 - 0.9**13) / 0.1
    assert shown.numbers[25] == pytest.approx(eleven_steps - (-100 + 0.9 * thirteen_steps), abs=1e-4)


def test_error_is_the_distance_from_the_exact_value(cliff, best):
    assert views.picture(cliff, q=np.zeros((48, 4)), exact=best, layer="error").numbers[36] == pytest.approx(7.458134)


def test_falls_from_the_cliff_do_not_flatten_the_other_wedges(cliff, best):
    shown = views.picture(cliff, q=best.q, layer="q")
    assert shown.wedges[25, DOWN] < -100
    assert -9 < shown.scale.low < shown.scale.high == -1


def test_a_fixed_scale_gives_a_number_the_same_colour_in_every_frame(cliff):
    early, late = (views.picture(cliff, values=np.full(48, v), scale=(-10, 0)).scale for v in (0, -7))
    assert early == late


@pytest.mark.parametrize("layer", views.LAYERS.values())
def test_colours_darken_steadily_so_that_hue_is_never_needed(layer):
    brightness = layer.scale(np.zeros(1), (0, 1)).blend(np.linspace(0, 1, 20)) @ [0.3, 0.59, 0.11]
    assert (np.diff(brightness) < 0).all()


def test_blocks_show_the_commonest_arrow_and_the_mean_and_keep_the_goal(grid):
    world = grid(["..##.", "..#.G"])
    blocks = views.picture(world, policy=[1, 1, 0, 0, 0, 1, 2, 0, 0, 0], values=np.arange(10)).in_blocks(2, 2)
    assert str(views.to_text(blocks)).splitlines()[0].split() == ["S→", "#", "G"]
    assert blocks.numbers[0] == 3


def test_a_chart_leaves_out_states_that_never_occur():
    table = {state: {action: [(1.0, 11, 1.0, state == 11)] for action in range(2)} for state in range(12)}
    world = MDP.from_table(table, start=6, state_shape=(3, 2, 2), action_names=("stick", "hit"))
    sheet = views.picture(world).sheet
    assert sheet.row_names == [1, 2]
    assert sheet.states.reshape(2, 3).tolist() == [[6, -1, -1], [-1, -1, 11]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"q": np.zeros((100, 48, 4))}, "one run's table"),
        ({"values": [1, 2]}, "values has shape"),
        ({"values": "high"}, "values must be"),
        ({"policy": np.full(48, 4)}, "policy holds 4"),
        ({"route": [36, 48]}, "route holds 48"),
        ({"agent_at": -1}, "agent_at holds -1"),
        ({"written": [(3, 4)]}, "written holds 4"),
        ({"layer": "visit"}, 'Did you mean "visits"'),
        ({"layer": "error", "q": np.zeros((48, 4))}, "needs exact="),
        ({"values": np.zeros(48), "scale": (1, 0)}, "the lower first"),
    ],
)
def test_bad_input_is_named(cliff, options, message):
    with pytest.raises(InputError, match=message):
        views.picture(cliff, **options)


def test_text_and_svg_need_no_heavy_library():
    code = (
        "import sys; from tabrl.views import picture, q_table, to_text, to_svg, check_figure_path;"
        "print(*{'matplotlib', 'pygame', 'scipy', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
