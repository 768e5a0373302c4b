"""Editing a grid, and files to and from the page."""

import io
import zipfile
from contextlib import suppress

import numpy as np
import pytest

import tabrl
from tabrl import InputError, worlds
from tabrl.lab.state import comparing, files, limits, painting, stepping
from tabrl.lab.state.choices import Choices
from tabrl.lab.state.painting import BRUSHES, Painter
from tabrl.lab.state.session import Session


@pytest.fixture
def painter():
    return Painter(Session(Choices()))


def test_a_quick_stroke_has_no_gaps_and_one_undo_takes_it_back(painter):
    painter.press((1, 2))
    painter.drag((1, 6))
    assert painter.grid.rows[1] == "..#####....."
    painter.undo()
    assert painter.session.choices.grid is None and not painter.can_undo


def test_the_exact_solution_follows(painter):
    painter.press((2, 5))
    assert painter.session.best.start_value == pytest.approx(-sum(0.9**step for step in range(15)))


def test_the_cell_that_would_wall_off_the_goal_is_refused_and_the_rest_stays(painter):
    painter.press((0, 5))
    with pytest.raises(InputError, match="cut the start off"):
        painter.drag((2, 5))
    assert [row[5] for row in painter.grid.rows] == list("##.C")


def test_the_start_can_be_moved_but_not_painted_over(painter):
    with pytest.raises(InputError, match="no start"):
        painter.press((3, 0))
    painter.set_brush("start")
    painter.press((0, 3))
    assert painter.session.world.start[3] == 1 == painter.session.run.stepper.state / 3


def test_the_start_can_be_moved_twice_between_two_episodes(painter):
    painter.session.run.skip(2)
    painter.set_brush("start")
    for column in (3, 4):
        painter.press((0, column))
        assert painter.session.run.stepper.state == column


def test_a_reward_that_could_be_collected_forever_is_refused_without_a_discount(painter):
    painter.session.set_option("gamma", 1)
    painter.set_brush("reward")
    painter.set_amount("5")
    with pytest.raises(InputError):
        painter.press((0, 0))
    assert painter.session.choices.grid is None


def test_wind_takes_a_column(painter):
    painter.set_brush("wind")
    painter.set_amount("2")
    painter.press((0, 4))
    assert painter.session.world.outcomes(28, 1)[0][1] == 5


def test_shrinking_keeps_the_start_and_the_goal(painter):
    painter.resize(3, 6)
    assert painter.grid.rows == ("......", "......", "S....G")


def test_the_agent_keeps_its_table_through_painting_and_resizing(painter):
    session = painter.session
    session.run.skip(50)
    learned = session.run.stepper.q.copy()
    painter.press((1, 5))
    assert session.run.stepper.episodes == 50 and session.run.stepper.world is session.world
    painter.resize(columns=14)
    assert np.array_equal(session.run.stepper.q.reshape(4, 14, 4)[:, :12], learned.reshape(4, 12, 4))


def test_a_painted_world_is_kept_while_another_is_visited(painter):
    session = painter.session
    painter.press((2, 5))
    painted = painter.grid
    session.choose_world("gridworld")
    session.choose_world(session.own_grid)
    assert painter.grid == painted


@pytest.mark.parametrize(
    ("world", "agent"),
    [("cliff", "sarsa"), ("jump-grid", "q-learning"), ("FrozenLake-v1", "td-0"), ("dyna-maze", "dyna-q")],
)
def test_no_scribble_in_mid_run_breaks_the_world_or_the_run(world, agent):
    painter, random = Painter(Session(Choices(world=world, agent=agent))), np.random.default_rng(0)
    session = painter.session
    for _ in range(25):
        painter.set_brush(random.choice(list(BRUSHES)))
        with suppress(InputError):
            if random.random() < 0.1:
                painter.resize(*random.integers(2, 8, 2))
            painter.press(tuple(random.integers(session.world.layout.cells.shape).tolist()))
        session.run.step_back() if random.random() < 0.3 else session.run.step()
        assert not painting.warning(session.world)
        assert stepping.moment(session, "error").result.world is session.world
        painting.solution_picture(session.best, None)
    assert tabrl.solve(files.unpacked(files.packed(painter.grid))).start_value == session.best.start_value


def test_a_world_file_loads_as_windows_saves_it(painter):
    text = worlds.to_toml(painter.grid)
    assert files.read_world("Mine.TOML", text.replace("\n", "\r\n").encode("utf-8-sig")) == painter.grid


def test_a_map_takes_its_name_from_its_file():
    assert files.read_world("maze.txt", b"S.G").name == "maze.txt"


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("maze.txt", b"S.\n.Z", r'^maze.txt, line 2: unknown cell "Z"'),
        ("maze.txt", b"..G", "without a start"),
        ("maze.txt", "S.G".encode("utf-16"), "^maze.txt is not UTF-8"),
        ("maze.toml", b"map = ", "^maze.toml is not valid TOML"),
        ("rule.py", b"", "Cannot load rule.py"),
        ("maze.txt", b"S" * 200_000, "over the lab's limit"),
    ],
    ids=range(6),
)
def test_a_bad_world_file_is_refused_under_its_own_name(name, content, problem):
    with pytest.raises(InputError, match=problem):
        files.read_world(name, content)


def test_a_result_comes_back_with_the_same_figures():
    result, session, comparer = tabrl.train("cliff", episodes=50, runs=3), Session(Choices()), comparing.Comparer()
    comparer.load(session, "old.npz", files.read_result("old.npz", files.written("result.npz", result.save)))
    assert comparer.outcome(session, None, None).comparison.to_dict() == result.to_dict()
    assert session.choices.tab == "compare"


def test_a_result_that_names_a_python_file_does_not_run_it(tmp_path):
    rule = tmp_path / "rule.py"
    rule.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    result = tabrl.train("cliff", episodes=20, runs=3)
    vars(result.settings)["agent"] = str(rule)
    loaded = files.read_result("old.npz", files.written("result.npz", result.save))
    assert comparing.outcome_of(loaded).verdicts[0].findings
    assert not (tmp_path / "ran").exists()


def test_a_result_that_unpacks_to_too_much_is_refused_unread(monkeypatch):
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", bytes(2000))
    with pytest.raises(InputError, match="unpacked bytes"):
        files.read_result("big.npz", packed.getvalue())


@pytest.mark.parametrize("agent", tabrl.algorithms())
def test_every_algorithm_goes_on_through_slip_walls_and_resizing(agent):
    painter = Painter(session := Session(Choices(world="gridworld", agent=agent, sets={"size": "3"})))
    for edit in (lambda: painter.set_slip(0.3), lambda: painter.press((0, 1)), painter.undo, lambda: painter.resize(4)):
        for _ in range(12):
            session.run.step()
        learned = session.run.stepper.q.copy()
        edit()
        assert np.array_equal(session.run.stepper.q[:9], learned)
        assert stepping.moment(session, "error").result.world is session.world
