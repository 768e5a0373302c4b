"""Environments that can only be stepped."""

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


@pytest.mark.slow
@pytest.mark.parametrize(("env_id", "episodes", "least"), [("CartPole-v1", 3000, 100), ("MountainCar-v0", 5000, -190)])
def test_binned_control_tasks_learn(env_id, episodes, least):
    assert tabrl.train(env_id, episodes=episodes, runs=3).score.mean() > least
