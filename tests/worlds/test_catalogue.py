"""What every built-in world must do, and the right answers for the plain ones."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from references import REFERENCES

import tabrl
from tabrl import InputError
from tabrl.worlds import Grid, catalogue, register, to_arrays
from tabrl.worlds.registry import entries

every_world = pytest.mark.parametrize("entry", catalogue(), ids=lambda entry: entry.name)


@every_world
@pytest.mark.filterwarnings("error")
def test_it_is_a_sound_gymnasium_environment(entry):
    env = gymnasium.make(entry.gymnasium_id)
    check_env(env.unwrapped, skip_render_check=True)
    assert all(sum(p for p, *_ in outcomes) == pytest.approx(1) for outcomes in env.unwrapped.P[0].values())
    assert tabrl.world(env).name == tabrl.world(entry.gymnasium_id).name == entry.name
    assert entry.summary.endswith(".")


@every_world
def test_it_renders(entry):
    text, pixels = (gymnasium.make(entry.gymnasium_id, render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(seed=0), pixels.reset(seed=0)
    frame = pixels.render()
    assert text.render().strip()
    assert (frame.dtype, frame.shape[2]) == (np.uint8, 3)
    assert frame.min() < frame.max()


@every_world
def test_it_saves_and_reopens_to_the_bit(entry, tmp_path):
    world = tabrl.world(entry.name, gamma=0.5, time_limit=7)
    assert (world.gamma, world.time_limit) == (0.5, 7)
    for suffix in (".npz", ".toml") if isinstance(entry.make(), Grid) else (".npz",):
        tabrl.save_world(world, path := tmp_path / f"world{suffix}")
        reopened = tabrl.world(path)
        assert (reopened.name, reopened.gamma, reopened.time_limit) == (entry.name, 0.5, 7)
        assert (reopened.state_names, reopened.action_names) == (world.state_names, world.action_names)
        np.testing.assert_equal(to_arrays(reopened) | {"header": 0}, to_arrays(world) | {"header": 0})


@every_world
def test_it_refuses_bad_options(entry):
    for name in ("no_such_option", *entry.options):
        for value in ("nonsense", float("nan"), [[None]]):
            with pytest.raises(InputError):
                tabrl.world(entry.name, **{name: value})


@pytest.mark.parametrize(("name", "key"), [("cliff", "gym.cliff"), ("cliff-fatal", "cliff_fatal"), ("gridworld",) * 2])
def test_optimal_values(name, key):
    world, expected = tabrl.world(name), REFERENCES[f"{key}.vstar.g0.9"]
    best, stood_on = tabrl.solve(world), np.isin(world.layout.cells.ravel(), [0, 4])
    assert best.start_value == pytest.approx(expected["value"], abs=1e-6)
    assert best.values[stood_on] == pytest.approx(np.array(expected["all_state_values"])[stood_on], abs=1e-6)


def test_obstacles_cost_or_block():
    assert tabrl.world("gridworld").outcomes(1, 1) == [(1, 6, -5, False)]
    assert tabrl.world("gridworld", blocking="true").outcomes(1, 1) == [(1, 1, -1, False)]
    assert tabrl.world("gridworld", size=3, obstacles=[(0, 1)]).hazard.sum() == 4
    assert tabrl.world("gridworld", size=2).n_states == 4
    with pytest.raises(InputError, match="start or the goal"):
        tabrl.world("gridworld", obstacles=[(0, 0)])


@pytest.mark.parametrize("name", ["maze", "lake"])
@pytest.mark.parametrize("size", [2, 3, 8, 13])
def test_generated_grids_can_be_crossed(name, size):
    for seed in range(5):
        world = tabrl.world(name, size=size, seed=seed, slip=0, **({"holes": 0.9} if name == "lake" else {}))
        assert tabrl.solve(world, gamma=1).start_value >= (1 - 1e-6 if name == "lake" else -size * size)


@pytest.mark.parametrize("name", ["maze", "lake", "random"])
def test_the_seed_alone_decides_a_generated_world(name):
    first, again, other = (tabrl.world(name, seed=seed).next_state.tobytes() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("name", "option"), [("gridworld", "size"), ("lake", "size"), ("maze", "size"), ("random", "states")]
)
def test_a_world_past_the_limit_is_refused_before_it_is_built(name, option):
    with pytest.raises(InputError, match="too large"):
        tabrl.world(name, **{option: 10**9})


def test_a_new_world_needs_no_checks_of_its_own():
    @register("My hall")
    def hall(length: int = 5):
        return Grid(rows=["S" + "." * length + "G"]) if length else None

    try:
        assert (
            tabrl.world("My hall", length=2.0).n_states
            == gymnasium.make("tabrl/MyHall-v0").unwrapped.world.n_states - 3
        )
        with pytest.raises(InputError, match="length must be a whole number"):
            tabrl.world("my_hall", length="far")
        with pytest.raises(InputError, match="must return a Grid or an MDP"):
            tabrl.world("my-hall", length=0)
    finally:
        del entries()["my-hall"], gymnasium.registry["tabrl/MyHall-v0"]


def test_a_wrong_name_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "cliff"'):
        tabrl.world("clif")
    with pytest.raises(InputError, match='Did you mean "FrozenLake-v1"'):
        tabrl.world("FrozenLak-v1")


@pytest.mark.parametrize(
    "program",
    [
        "import tabrl; assert 'numpy' not in sys.modules; tabrl.world('cliff');"
        "assert not {'gymnasium', 'scipy', 'pydantic', 'numba'} & sys.modules.keys()",
        "import tabrl, gymnasium; gymnasium.make('tabrl/Cliff-v0').reset(); assert 'numba' not in sys.modules",
        "import gymnasium, tabrl; assert gymnasium.make('tabrl/Gridworld-v0', size=3).observation_space.n == 9",
    ],
)
def test_imports_are_light_and_work_in_either_order(program):
    subprocess.run([sys.executable, "-c", f"import sys; {program}"], check=True)
