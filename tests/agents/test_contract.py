"""What every registered algorithm must do."""

import numpy as np
import pytest
from small_worlds import assert_same_runs, random_world

import tabrl

ALGORITHMS = tabrl.algorithms()
WORLD = random_world()
EPSILON = 0.3

every_algorithm = pytest.mark.parametrize("name", ALGORITHMS)
every_learner = pytest.mark.parametrize("name", [name for name in ALGORITHMS if name != "random"])


def careful(name):
    """Options under which an algorithm settles close to its fixed point."""
    algorithm, options = ALGORITHMS[name], {}
    if "alpha" in tabrl.training.settings.options_of(algorithm) and "alpha" not in algorithm.defaults:
        options["alpha"] = 0.02
    if not algorithm.predicts and not algorithm.exploring_starts:
        options["epsilon"] = EPSILON
    return options


@every_learner
def test_nears_its_fixed_point_on_a_stochastic_world(name):
    algorithm = ALGORITHMS[name]
    learned = tabrl.train(WORLD, name, episodes=6000, runs=64, **careful(name)).q.mean(axis=0)
    if algorithm.predicts:
        np.testing.assert_allclose(learned[:, 0], tabrl.evaluate(WORLD, "random").values, atol=0.07)
    else:
        aim = tabrl.solve(WORLD, epsilon=EPSILON if algorithm.on_policy else 0).q
        np.testing.assert_allclose(learned, aim, atol=0.07)


def test_the_two_fixed_points_can_be_told_apart():
    gap = tabrl.solve(WORLD).q[WORLD.legal] - tabrl.solve(WORLD, epsilon=EPSILON).q[WORLD.legal]
    assert gap.min() > 0.15


@every_algorithm
def test_never_takes_an_illegal_action(name):
    stepper = tabrl.Stepper(WORLD, name, steps=3000)
    stepper.skip(3000)
    assert stepper.visits[~WORLD.legal].sum() == 0
    assert stepper.visits[WORLD.legal].all()
    assert ALGORITHMS[name].predicts or (np.isfinite(stepper.q) == WORLD.legal).all()


@every_learner
@pytest.mark.parametrize(("terminated", "expected"), [(True, 1.0), (False, 2.0)])
def test_only_termination_stops_the_target(name, terminated, expected):
    """One state pays 1 a step at γ 0.5, and every episode is over after a step, one way or the other."""
    world = tabrl.MDP.from_table([[[(1.0, 0, 1.0, terminated)]] * 2], start=0, gamma=0.5, time_limit=1)
    result = tabrl.train(world, name, episodes=20_000, runs=2, **careful(name))
    np.testing.assert_allclose(result.values, expected, atol=0.05)
    assert (result.cut_episodes == (0 if terminated else 20_000)).all()


@every_algorithm
def test_a_run_depends_only_on_the_seed_and_its_number(name, tmp_path):
    options = {"seed": 3, **careful(name)}
    whole = tabrl.train(WORLD, name, steps=500, runs=11, workers=2, **options)
    tabrl.train(WORLD, name, steps=123, runs=2, first_run=9, workers=1, **options).save(tmp_path / "part.npz")
    resumed = tabrl.load(tmp_path / "part.npz").train_on(steps=377)
    np.testing.assert_array_equal(resumed.q, whole.q[9:])
    assert_same_runs(resumed, tabrl.train(WORLD, name, steps=500, runs=2, first_run=9, **options))
    other_seed = tabrl.train(WORLD, name, steps=500, runs=11, **options | {"seed": 4})
    assert not np.array_equal(other_seed.returns[:, :20], whole.returns[:, :20])


@every_algorithm
def test_plain_python_gives_the_compiled_table(name):
    stepper = tabrl.Stepper(WORLD, name, run=2, steps=150, **careful(name))
    while not stepper.finished:
        stepper.step()
    assert_same_runs(stepper.snapshot(), tabrl.train(WORLD, name, first_run=2, runs=1, steps=150, **careful(name)))


@every_learner
def test_describes_itself(name):
    algorithm = ALGORITHMS[name]
    assert "Sutton & Barto" in algorithm.summary
    assert "+=" in algorithm.formula
    assert f'"{name}"' in algorithm.source
