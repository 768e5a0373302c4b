"""Environments that can only be stepped."""

import random

import gymnasium
import numpy as np
import pytest
from small_worlds import assert_same_runs

import tabrl
from tabrl.errors import InputError


def doubled(env_id, **options):
    return gymnasium.wrappers.TransformReward(gymnasium.make(env_id, **options), lambda reward: 2 * reward)


class Faulty(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(2), gymnasium.spaces.Discrete(2, start=5)

    def __init__(self, reward):
        self.reward = reward

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 1, self.reward(action), True, False, {}


@pytest.mark.parametrize("agent", ["q-learning", "q-learning:copies=3", "dyna-q"])
def test_learns_the_real_dynamics(agent):
    result = tabrl.train(doubled("CliffWalking-v1"), agent, alpha=0.5, gamma=0.9, episodes=400)
    assert result.q.shape == (1, 48, 4)
    assert result.values[0, 36] == pytest.approx(2 * -7.458134, abs=1e-3)
    assert (result.test_returns == -26).all()
    assert "sampled" in str(result)
    assert result.to_dict()["optimal_value"] is None
    with pytest.raises(InputError, match="no model"):
        _ = result.regret


def test_the_sampled_score_covers_the_exact_one():
    result = tabrl.train(doubled("FrozenLake-v1"), episodes=1500, epsilon=0.5)
    exact = 2 * tabrl.planning.scores("FrozenLake-v1", result.q)[0]
    sampled = result.summary.agents[0].sampled_score
    assert sampled.low < exact < sampled.high


@pytest.mark.parametrize("copies", [1, 3])
def test_goes_on_from_a_file_in_mid_episode(copies, tmp_path):
    options = {"runs": 2, "copies": copies}
    tabrl.train("CartPole-v1", "sarsa", steps=2501, **options).save(tmp_path / "r.npz")
    resumed = tabrl.load(tmp_path / "r.npz").train_on(steps=499)
    assert_same_runs(resumed, tabrl.train("CartPole-v1", "sarsa", steps=3000, **options))
    assert not np.array_equal(resumed.q[0], resumed.q[1])


def test_actions_may_start_anywhere():
    assert tabrl.train(Faulty(float), alpha=1, episodes=200).q[0, 0].tolist() == [5, 6]


def test_the_environment_s_own_error_comes_through():
    with pytest.raises(KeyError, match=r"5|6"):
        tabrl.train(Faulty({}.__getitem__))
    with pytest.raises(InputError, match="reward of nan"):
        tabrl.train(Faulty(lambda action: np.nan))


class Gamble(Faulty):
    """It pays a random number, from a generator that its reset never seeds."""

    def __init__(self, kind):
        self.generator = kind(0) if kind else None

    def step(self, action):
        return 1, (self.generator or self.np_random).random(), True, False, {}


@pytest.mark.parametrize("kind", [np.random.default_rng, np.random.RandomState, random.Random, None])
def test_runs_have_their_own_luck_even_if_the_seed_is_ignored(kind):
    result = tabrl.train(Gamble(kind), runs=3, episodes=20)
    assert len(set(result.online_returns)) == len(set(result.score)) == 3
    assert_same_runs(result, tabrl.train(Gamble(kind), runs=3, episodes=10).train_on(episodes=10))


@pytest.mark.parametrize("reward", [None, "1", np.ones(2)])
def test_a_reward_that_is_no_number_is_named(reward):
    with pytest.raises(InputError, match="Faulty paid a reward of"):
        tabrl.train(Faulty(lambda action: reward))


def test_the_rule_is_not_blamed_for_the_environment_s_error():
    with pytest.raises(ZeroDivisionError):
        tabrl.train(Faulty(lambda action: 1 / (action - 6)))


def test_a_saved_result_opens_without_its_environment_and_goes_on_with_it(tmp_path):
    world = tabrl.world(doubled("CartPole-v1"), bins=4)
    tabrl.compare(world, "sarsa", "q-learning", steps=300, runs=2).save(tmp_path / "r.npz")
    loaded = tabrl.load(tmp_path / "r.npz")
    assert str(loaded).startswith("Online return: sarsa")
    with pytest.raises(InputError, match="world=env"):
        loaded.train_on(steps=50)
    with pytest.raises(InputError, match="cannot take over"):
        loaded.train_on(steps=50, world="MountainCar-v0")
    longer = loaded.train_on(steps=50, world=doubled("CartPole-v1"))
    assert_same_runs(longer["sarsa"], tabrl.train(world, "sarsa", steps=350, runs=2))


def test_a_policy_s_values_can_be_learned():
    result = tabrl.train(Faulty(float), "td-0", policy=[1, 0], alpha=1, episodes=5)
    assert result.values[0, 0] == 6
    assert str(result).startswith("Online return: td-0 6")
