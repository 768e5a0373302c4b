import json
import pickle
import random
import sys
import threading
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

import tabrl
from tabrl import InputError
from tabrl.worlds import from_saved, to_arrays
from tabrl.worlds.archives import read_arrays


class Sampler(gymnasium.Env):
    def __init__(self, space):
        self.observation_space, self.action_space = space, spaces.Discrete(3, start=-1)

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 0.0, False, False, {}


def episode_length(env):
    env.reset(seed=0)
    return next(step for step in range(1, 1000) if any(env.step(0)[2:4]))


@pytest.mark.parametrize(
    ("space", "shape", "observation", "position", "outside"),
    [
        (spaces.Discrete(4, start=2), (4,), np.int64(5), (3,), [1, 6, 2.5, None, "3"]),
        (spaces.Tuple([spaces.Discrete(3), spaces.Discrete(2)]), (3, 2), (2, True), (2, 1), [(0, 2), (0,), 1]),
        (spaces.MultiDiscrete([3, 4], start=[-1, 0]), (3, 4), np.array([-1, 3]), (0, 3), [(-2, 0), (0, 0, 0)]),
        (spaces.MultiDiscrete([200, 200], np.uint8), (200, 200), np.uint8([199, 7]), (199, 7), [(200, 0)]),
        (spaces.Dict(a=spaces.Box(0, 4, (2,), int)), (5, 5), {"a": np.array([4, 1])}, (4, 1), [{}, {"a": [5, 0]}]),
        (spaces.Box(-1, 1, (2,)), (20, 20), np.float32([-7, 0.01]), (0, 10), [[np.nan, 0], [0], 0.5]),
        (spaces.Tuple([spaces.Discrete(2), spaces.Box(0, 1, (1,))]), (2, 20), (1, [1.0]), (1, 19), [(2, [0.0])]),
    ],
)
def test_an_observation_indexes_the_reshaped_table(space, shape, observation, position, outside):
    made = tabrl.world(Sampler(space))
    for world in (made, from_saved(to_arrays(made)), pickle.loads(pickle.dumps(made))):
        assert (world.state_shape, world.action_offset) == (shape, -1)
        assert world.encode(observation) == np.ravel_multi_index(position, shape)
        for wrong in outside:
            with pytest.raises(InputError, match="outside its space"):
                world.encode(wrong)


def test_bins_and_bounds():
    world = tabrl.world("CartPole-v1", bins=(1, 1, 6, 12), bounds=[None, None, (-0.21, 0.21), None])
    assert world.state_shape == (1, 1, 6, 12)
    assert (world.axes[2].low, world.axes[0].high) == (-0.21, pytest.approx(4.8))
    assert 1 < world.axes[3].high == -world.axes[3].low < 4
    assert tabrl.world("CartPole-v1").axes == tabrl.world(gymnasium.make("CartPole-v1")).axes


@pytest.mark.parametrize(
    "options",
    [
        *({"bins": bins} for bins in (0, 2.5, "many", (3, 3), 10**4)),
        *({"bounds": bounds} for bounds in ((1, -1), (1, 1), 3, "wide", [(0, 1)], (0, np.inf), (np.nan, 1))),
        {"action_mask": True},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        tabrl.world("CartPole-v1", **options)


@pytest.mark.parametrize("space", [spaces.Box(0, 255, (84, 84), np.uint8), spaces.Text(3), spaces.MultiBinary(30)])
def test_what_no_table_can_hold_is_refused(space):
    with pytest.raises(InputError):
        tabrl.world(Sampler(space))


def test_copies_keep_wrappers_and_share_nothing():
    mine = wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda reward: 7 * reward)
    world = tabrl.world(mine)
    first, second = world.make(), world.make()
    first.reset(seed=0)
    assert first.step(0)[1] == 7
    assert mine.unwrapped.state is second.unwrapped.state is None


def test_copies_have_tables_of_their_own():
    world = tabrl.world(wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), abs))
    world.make().unwrapped.P[0][0].clear()
    assert len(world.make().unwrapped.P[0][0]) == 3


def test_an_environment_that_cannot_be_copied_is_used_as_it_is():
    locked, inner = Sampler(spaces.Discrete(2)), gymnasium.make("MountainCar-v0")
    locked.lock = threading.Lock()
    shaped = wrappers.TransformReward(inner, lambda reward: inner.unwrapped.state[0])
    for env in (locked, shaped):
        assert not tabrl.world(env).copyable
        assert tabrl.world(env).make() is env


@pytest.mark.parametrize("limit", [5, 300])
def test_the_time_limit_replaces_the_environments_own(limit):
    mine = wrappers.TransformReward(gymnasium.make("MountainCar-v0"), abs)
    for spec in ("MountainCar-v0", mine):
        assert episode_length(tabrl.world(spec, time_limit=limit).make()) == limit
    assert episode_length(mine) == 200


def test_a_saved_world_is_made_again_only_if_its_id_and_options_say_it_all():
    for spec, options in [
        ("Taxi-v4", {"fickle_passenger": True}),
        (gymnasium.make("Taxi-v4", fickle_passenger=True), {}),
    ]:
        assert from_saved(to_arrays(tabrl.world(spec, **options))).make().unwrapped.fickle_passenger
    on_the_moon = gymnasium.make("CartPole-v1")
    on_the_moon.unwrapped.gravity = 1.6
    for env in (on_the_moon, Sampler(spaces.Discrete(2))):
        reopened = from_saved(to_arrays(tabrl.world(env)))
        with pytest.raises(InputError, match="cannot hold its code"):
            reopened.make()


def with_header(arrays, **changes):
    header = json.loads(arrays["header"].tobytes()) | changes
    return arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}


def test_a_saved_world_never_causes_an_import():
    arrays = with_header(to_arrays(tabrl.world("MountainCar-v0")), recipe="('this:MountainCar-v0', {})")
    with pytest.raises(InputError, match="does not know"):
        from_saved(arrays).make()
    assert "this" not in sys.modules


def test_a_file_that_is_only_too_large_is_not_called_damaged(tmp_path):
    tabrl.save_world("cliff", path := tmp_path / "cliff.npz")
    with pytest.raises(InputError, match="unpacks to"):
        read_arrays(path, "a saved world", most_bytes=100)


def test_damaged_arrays_are_refused():
    arrays = to_arrays(tabrl.world("cliff"))
    for damaged in (
        {},
        arrays | {"header": np.arange(3)},
        arrays | {"next_state": arrays["next_state"] + 1},
        arrays | {"cells": arrays["cells"][1:]},
        {name: array for name, array in arrays.items() if name != "reward"},
        with_header(arrays, version=2),
        with_header(arrays, n_actions=5),
    ):
        with pytest.raises(InputError):
            from_saved(damaged)


@pytest.mark.parametrize(
    ("method", "complaint"),
    [
        ({"reset": lambda self: 0}, "takes no seed"),
        ({"reset": lambda self, seed=None: 0}, r"\(observation, info\)"),
        ({"step": lambda self, action: (0, 0, False, {})}, "returned 4 values"),
        ({"step": lambda self, action: None}, "step returned None"),
    ],
)
def test_the_old_gym_interface_is_named(method, complaint):
    with pytest.raises(InputError, match=complaint):
        tabrl.world(type("Old", (Sampler,), method)(spaces.Discrete(2)))


def test_a_class_given_for_an_environment_is_named():
    with pytest.raises(InputError, match=r"Sampler.* Call it"):
        tabrl.world(Sampler)


class Gambler(gymnasium.Env):
    """As students write it: its chance comes from the global generators."""

    observation_space, action_space = spaces.Box(-np.inf, np.inf, (1,)), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        return [0.0], {}

    def step(self, action):
        return [np.random.normal(action)], random.gauss(action), random.random() < 0.1, False, {}  # noqa: NPY002


def global_draws(meanwhile):
    np.random.seed(1), random.seed(1)  # noqa: NPY002
    np.random.normal(), random.gauss()  # noqa: NPY002, each now holds a second one in reserve
    meanwhile()
    return np.random.normal(size=2).tolist(), random.gauss(), random.random()  # noqa: NPY002


def test_loading_is_repeatable_and_leaves_the_global_generators_alone():
    assert tabrl.world(Gambler()).axes == tabrl.world(Gambler()).axes
    assert global_draws(lambda: tabrl.world(Gambler())) == global_draws(lambda: None)


def test_runs_that_draw_from_the_global_generators_depend_only_on_the_seed_and_their_number(tmp_path):
    train = partial(tabrl.train, Gambler(), "q-learning")
    whole = train(episodes=300, runs=3)
    assert not np.array_equal(whole.returns[0], whole.returns[1])
    train(episodes=250, runs=2).save(tmp_path / "part.npz")
    resumed = tabrl.load(tmp_path / "part.npz").train_on(episodes=50, world=Gambler())
    np.testing.assert_array_equal(resumed.q, whole.q[:2])
    assert global_draws(lambda: str(train(episodes=5))) == global_draws(lambda: None)


def test_notes_tell_of_an_ignored_seed_and_an_unused_mask():
    class Reseeding(Gambler):
        def reset(self, *, seed=None, options=None):
            random.seed(seed)  # with None, that is from the clock
            return [0.0], {}

    class Ageing(Gambler):
        age = 0

        def step(self, action):
            self.age += 1
            return [0.0], self.age, False, False, {"action_mask": [1, 0]}

    assert "cannot be repeated" in tabrl.world(Reseeding()).notes[-1]
    assert "action_mask is not used" in tabrl.world(Ageing()).notes[-1]
    assert "repeated" not in str(tabrl.world(Gambler()).notes + tabrl.world(Ageing()).notes)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "episodes", "bar"), [("CartPole-v1", 2000, 80), ("MountainCar-v0", 4000, -185)])
def test_the_default_bins_are_good_enough_to_learn(name, episodes, bar):
    assert tabrl.train(name, "q-learning", episodes=episodes, runs=2).returns[:, -200:].mean() > bar
