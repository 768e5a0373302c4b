"""Going forward and back, steering and changing the world."""

import numpy as np
import pytest

import tabrl
from tabrl.lab.state import offered, stepping
from tabrl.lab.state import run as run_module
from tabrl.lab.state.choices import Choices
from tabrl.lab.state.run import Run
from tabrl.lab.state.session import Session

UP, RIGHT = 0, 1


def new_run(agent="q-learning", **options):
    return Run(tabrl.world("cliff"), agent, options)


def standing(run):
    return run.stepper.steps, run.stepper.state, run.stepper.q.tolist(), run.move


@pytest.mark.parametrize("agent", ["q-learning", "sarsa"])
def test_any_mix_of_moves_and_jumps_gives_the_table_that_train_gives(agent):
    run = new_run(agent, episodes=30)
    for act in (Run.step, lambda run: run.skip(7), Run.step, Run.step_back, Run.step_back, Run.episode_back, Run.step):
        act(run)
    run.go_to(30)
    assert run.stepper.finished and not run.altered
    assert np.array_equal(run.stepper.q, tabrl.train("cliff", agent, episodes=30, runs=1).q[0])


@pytest.mark.parametrize("seed", range(3))
def test_going_back_revisits_every_moment_of_a_steered_run(seed):
    run, random = new_run("sarsa", seed=seed), np.random.default_rng(seed)
    moments = [standing(run)]
    for _ in range(25):
        run.steer(int(random.integers(4))) if random.random() < 0.3 else run.step()
        moments.append(standing(run))
    for expected in reversed(moments):
        assert standing(run) == expected
        run.step_back()
    assert standing(run) == moments[0] and not run.altered


def test_a_jump_shows_the_move_that_ended_the_episode():
    run = new_run()
    run.skip(3)
    assert (run.move.episode, run.move.step.terminated, run.move.number) == (3, True, run.stepper.steps)


def test_an_episode_back_goes_to_its_start_and_then_to_the_one_before():
    run, lengths = new_run(), tabrl.train("cliff", episodes=3, runs=1).lengths[0]
    run.skip(2)
    run.step()
    run.episode_back()
    assert run.stepper.steps == lengths[:2].sum()
    run.episode_back()
    assert run.stepper.steps == lengths[0]


def test_going_back_keeps_a_world_that_was_painted_later():
    run, slippery = new_run(), tabrl.world("cliff", slip=0.2)
    run.skip(5)
    run.take_over(slippery)
    run.go_to(2)
    assert (run.stepper.episodes, run.stepper.world) == (2, slippery)


def test_marks_are_bounded_and_the_oldest_one_is_as_far_back_as_it_goes(monkeypatch):
    monkeypatch.setattr(run_module, "MOST_MARKS", 4)
    run = new_run()
    for _ in range(10):
        run.steer(UP)
    run.go_to(0)
    assert run.stepper.steps == 7


def test_a_jump_that_runs_out_of_time_says_so_and_can_go_on(monkeypatch):
    run = new_run()
    with monkeypatch.context() as patch, pytest.raises(tabrl.InputError, match="Jump again"):
        patch.setattr(run_module, "MOST_JUMP_SECONDS", 0)
        run.go_to(1000)
    assert run.stepper.steps == run.move.number == run_module.FIRST_STRIDE
    run.go_to(1000)
    assert np.array_equal(run.stepper.q, tabrl.train("cliff", runs=1).q[0])


def test_going_back_replays_only_from_the_last_waypoint(monkeypatch):
    monkeypatch.setattr(run_module, "STRIDE_SECONDS", 0)
    monkeypatch.setattr(run_module, "MOST_MARKS", 8)
    run, replayed, skip = new_run("sarsa"), [], tabrl.Stepper.skip
    run.skip(1000)
    monkeypatch.setattr(tabrl.Stepper, "skip", lambda *given, **more: replayed.append(more) or skip(*given, **more))
    run.step_back()
    assert replayed[0]["most_steps"] < run_module.FIRST_STRIDE < run.stepper.steps / 20
    for episodes in (900, 333, 2):
        run.go_to(episodes)
        assert np.array_equal(run.stepper.q, tabrl.train("cliff", "sarsa", episodes=episodes, runs=1).q[0])


def test_an_update_is_written_with_its_numbers_and_lit():
    session = Session(Choices(options={"alpha": "0.5"}))
    session.run.steer(RIGHT)
    session.run.steer(UP)
    moment = stepping.moment(session, "q")
    assert moment.workings == [
        stepping.Working("Q((3,0), up)", "+= 0.5 × (-1 + 0.9 × 0 - 0)", "0 → -0.5", "exact Q*: -7.4581")
    ]
    assert np.argwhere(~np.isnan(moment.picture.wedges)).tolist() == [[36, UP], [36, RIGHT]]
    assert moment.picture.written == ((36, UP),)
    assert {cell for cell, _ in moment.picture.read} == {24}
    assert stepping.describe(session.run)[:2] == ("Move 2 in episode 1", "steered")


@pytest.mark.parametrize("layer", ["q", "values", "visits", "error"])
def test_colour_scales_stay_fixed_through_a_run(layer):
    session = Session(Choices())
    first = stepping.moment(session, layer).picture.scale
    session.run.skip(200)
    assert stepping.moment(session, layer).picture.scale == first
    assert first.low < first.high


def test_a_new_setting_retrains_to_the_same_episode():
    session = Session(Choices())
    session.run.skip(40)
    session.set_option("alpha", 0.5)
    assert np.array_equal(session.run.stepper.q, tabrl.train("cliff", episodes=40, runs=1, alpha=0.5).q[0])


def test_the_number_of_compared_runs_leaves_the_stepped_run_alone():
    session = Session(Choices())
    session.run.steer(UP)
    session.set_option("runs", 7)
    assert session.run.stepper.steps == 1


def show_every_layer(choices):
    session = Session(choices)
    for _ in range(3):
        session.run.step()
    for layer in stepping.layers_of(session.run):
        moment = stepping.moment(session, layer)
        assert (moment.layer, moment.figures["moves"]) == (layer, "3")
    titles, rows = stepping.table_of(session.run)
    assert len(titles) == len(rows[0])
    stepping.chart_of(moment, session.truth)


@pytest.mark.parametrize("agent", tabrl.algorithms())
def test_every_algorithm_can_be_shown(agent):
    show_every_layer(Choices(world="gridworld", agent=agent))


@pytest.mark.slow
@pytest.mark.parametrize("world", offered.world_names())
def test_every_world_can_be_shown(world):
    show_every_layer(Choices(world=world))
