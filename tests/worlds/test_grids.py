from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import tabrl
from tabrl import InputError
from tabrl.worlds import Grid, Tile, from_toml, grid_of, to_toml
from tabrl.worlds.grids import EIGHT_MOVES

SAMPLES = Path(__file__).parent / "samples"
UP, DOWN, LEFT, RIGHT = range(4)


def toml_world(text):
    return tabrl.world(from_toml(text))


def test_a_fall_returns_to_any_start():
    world = tabrl.world(Grid(rows=("SCS", "..G")))
    assert world.outcomes(0, RIGHT) == [(0.5, 0, -100, False), (0.5, 2, -100, False)]
    assert world.outcomes(2, DOWN) == [(1, 5, -1, True)]
    assert world.start.tolist() == [0.5, 0, 0.5, 0, 0, 0]


def test_walls_stop_moves_and_wind():
    world = tabrl.world(Grid(rows=(".G", "#.", "..", "S."), wind=(3, 0)))
    assert world.outcomes(6, LEFT) == [(1, 4, -1, False)]
    assert not world.legal[2].any()


def test_teleports_jumps_and_bumps():
    world = toml_world("""
        map = "ST.tJ"
        bump_reward = -3
        [legend]
        T = { teleport = "t", reward = 2 }
        t = {}
        J = { jump = "S", reward = 7 }
    """)
    assert world.outcomes(0, RIGHT) == [(1, 3, 2, False)]
    assert world.outcomes(3, RIGHT) == [(1, 4, -1, False)]
    assert world.outcomes(4, UP) == [(1, 0, 7, False)]
    assert world.outcomes(0, UP) == [(1, 0, -3, False)]


def test_giving_a_goal_a_reward_leaves_it_a_goal():
    assert toml_world('map = "SG"\nlegend.G = { reward = 5 }').outcomes(0, RIGHT) == [(1, 1, 5, True)]


@pytest.mark.parametrize("seed", range(10))
def test_the_builder_agrees_with_a_cell_by_cell_walk(seed):
    random = np.random.default_rng(seed)
    cells = random.choice(list("...#HGC"), (4, 5))
    cells[tuple(random.integers(4, size=2))] = "S"
    grid = Grid(rows=tuple(map("".join, cells)), moves=EIGHT_MOVES, slip=0.2)
    world = tabrl.world(grid)
    for state in np.flatnonzero(np.isin(cells, list(".S"))):
        for action, (down, right) in enumerate(world.layout.moves):
            expected, found = Counter(), Counter()
            for p, step in ((0.8, (down, right)), (0.1, (right, -down)), (0.1, (-right, down))):
                row, column = np.clip(np.add(divmod(state, 5), step), 0, (3, 4))
                letter = cells[row, column]
                after = {"#": state, "C": world.start.argmax()}.get(letter, row * 5 + column)
                expected[after, -100 if letter in "HC" else -1, letter in "HG"] += p
            for p, *outcome in world.outcomes(state, action):
                found[tuple(outcome)] += p
            assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "SFH\nFFG",
        "\ufeffSFH\r\nFFG\r\n",
        "\n\n  SFH  \n\n  FFG\t\n\n",
        "sfh\nffg\n",
        "S F H\nF F G\n",
        "S;F;H\nF;F;G\n",
        '[\n"SFH",\n"FFG",\n]',
    ],
)
def test_a_map_reads_the_same_however_it_was_typed(text, tmp_path):
    (path := tmp_path / "地图.txt").write_bytes(text.encode())
    for source in (path, str(path), text, "SFH/FFG", ["SFH", "FFG"], np.asarray(["SFH", "FFG"], "c")):
        assert grid_of("FrozenLake-v1", map=source).rows == ("SFH", "FFG")
    assert grid_of(path).rows == ("SFH", "FFG")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"SF\n\nFZ\n", 'mine.txt, line 3: unknown cell "Z". This world knows S, F, H and G.'),
        (b"SFF\nFG\n", "line 2: this row has 2 cells"),
        (b"FF\nFG\n", "line 2: .* without a start"),
        (b"SF FF\nFF FG\n", "line 1: a gap is not a cell"),
        (b"\n", "empty"),
        ("SF\nFG".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_faulty_map_is_refused_with_its_line(content, complaint, tmp_path):
    (path := tmp_path / "mine.txt").write_bytes(content)
    with pytest.raises(InputError, match=complaint):
        tabrl.world("FrozenLake-v1", map=path)


def test_a_map_needs_a_grid_and_a_file_that_exists():
    with pytest.raises(InputError, match="not made from a map"):
        tabrl.world("Taxi-v4", map="SF/FG")
    with pytest.raises(InputError, match=r"Cannot read nowhere\.txt"):
        tabrl.world("cliff", map="nowhere.txt")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('slip = 0\nmap = """\nS.\n.Z\n"""', 'line 4: unknown cell "Z"'),
        ('map = [\n"S.",\n".",\n]', "line 3: this row"),
        ('map = "SG"\nslip = ', "not valid TOML"),
        ('map = "SG"\nslipp = 1', 'Did you mean "slip"'),
        ('map = "SG"\nslip = 2', "slip must be"),
        ('map = "SG"\nmoves = 5', "moves must be"),
        ('map = "SG"\nmoves = ["north"]', 'Unknown move "north"'),
        ('map = "SG"\nwind = [1]', "each of 2 columns"),
        ('map = "SG"\n[legend]\nslip = 0.1', "above .legend."),
        ('map = "SG"\nlegend.G = "gaol"', 'legend "G".*"goal"'),
        ('map = "SG"\nlegend.G = { prize = 1 }', 'legend "G".*prize'),
        ('map = "SG"\nlegend.G = 5', 'legend "G"'),
        ('map = "ST"\nlegend.T = { teleport = "G" }', "just once"),
        ('map = "SG"\nversion = 2', "later tabrl"),
        ("slip = 0.1", "needs a map"),
    ],
)
def test_faulty_toml_is_refused(text, complaint):
    with pytest.raises(InputError, match=f"^mine.toml.*{complaint}"):
        from_toml(text, "mine.toml")


@pytest.mark.parametrize("name", ["FrozenLake8x8-v1", "CliffWalkingSlippery-v1", "cliff-fatal"])
def test_a_description_survives_editing_and_toml(name):
    grid = grid_of(name)
    odd = {'"': Tile("wall"), "\\": Tile(reward=1e-7), "墙": Tile("obstacle", -2)}
    grid = replace(grid, rows=('S"""\\墙G',), legend=grid.legend | odd, wind=(0, 1, 0, 0, 0, -1, 0), name='a "b"')
    assert from_toml(to_toml(grid)) == grid


@pytest.mark.parametrize("suffix", ["toml", "csv", "npz"])
def test_the_first_version_of_each_format_still_opens(suffix):
    assert tabrl.solve(SAMPLES / f"gridworld-1.{suffix}").start_value == pytest.approx(-0.434062, abs=1e-6)


def test_a_map_may_be_typed_in_full_width_letters():
    assert tabrl.worlds.grid_of("cliff", map="Ｓ，．\nｃ，Ｇ").rows == ("S.", "CG")


def test_empty_cells_in_a_spreadsheet_do_not_shift_a_map():
    assert tabrl.worlds.grid_of("cliff", map=",S,.,\n,#,G,").rows == ("S.", "#G")
    with pytest.raises(InputError, match="line 2: a gap is not a cell"):
        tabrl.world("cliff", map="S,.,\n,.,G")


def test_a_toml_world_that_notepad_named_takes_other_rules(tmp_path):
    (tmp_path / "hall.toml.txt").write_text('map = "SG"\nstep_reward = -2', encoding="utf-8")
    assert tabrl.world(tmp_path / "hall.toml.txt", step_reward=-5).outcomes(0, 3) == [(1, 1, -5, True)]
    with pytest.raises(InputError, match=r"Did you mean .*hall\.toml\.txt"):
        tabrl.world(tmp_path / "hall.toml")
