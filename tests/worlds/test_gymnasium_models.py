"""Models taken from Gymnasium match the real environment, and a table that does not is never used."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.envs.toy_text.frozen_lake import generate_random_map
from references import REFERENCES

import tabrl
from tabrl import MDP, InputError
from tabrl.worlds import BlackBox, model_of

TABLES = [
    ("FrozenLake-v1", {}),
    ("FrozenLake8x8-v1", {"is_slippery": False}),
    ("FrozenLake-v1", {"desc": generate_random_map(6, seed=1), "success_rate": 0.8, "reward_schedule": (5, -3, -1)}),
    ("FrozenLake-v1", {"desc": ["SFS", "HFG"]}),
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
    ("Taxi-v4", {}),
    ("Taxi-v4", {"is_rainy": True}),
]
BLACKJACKS = [("Blackjack-v1", {"sab": sab, "natural": natural}) for sab, natural in [(1, 0), (0, 1), (0, 0)]]


def summed(outcomes):
    chances = Counter()
    for p, *outcome in outcomes:
        chances[tuple(outcome)] += p
    return chances


@pytest.mark.parametrize(("name", "options"), TABLES)
def test_the_model_is_gymnasiums_table(name, options):
    env = gymnasium.make(name, **options)
    by_id, by_env = tabrl.world(name, **options), tabrl.world(env)
    for world in (by_id, by_env):
        assert world.start == pytest.approx(env.unwrapped.initial_state_distrib)
        assert (world.time_limit, world.gamma) == (env.spec.max_episode_steps, 0.99)
        for s, row in env.unwrapped.P.items():
            for a, outcomes in row.items():
                assert summed(world.outcomes(s, a)) == pytest.approx(summed(outcomes))
    assert by_id.action_names == by_env.action_names != ()
    if by_id.layout:
        assert (by_id.layout.cells == by_env.layout.cells).all()
        assert by_id.probability[by_id.hazard].sum() == pytest.approx(by_env.probability[by_env.hazard].sum())


def test_cliff_is_cliff_walking():
    world, P = tabrl.world("cliff"), gymnasium.make("CliffWalking-v1").unwrapped.P
    assert {s: {a: world.outcomes(s, a) for a in range(4)} for s in range(48)} == P


@pytest.mark.parametrize(("name", "options"), TABLES + BLACKJACKS)
def test_real_steps_come_as_often_as_the_model_says(name, options):
    env, world = gymnasium.make(name, **options), tabrl.world(name, **options)
    natural = {shown: hidden for hidden, shown in world.look_alikes}
    shown = dict(world.look_alikes)
    seen, expected, done = Counter(), Counter(), True
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(world.n_actions, size=4000).tolist():
        if done:
            state = world.encode(env.reset()[0])
            state = natural.get(state, state)
        observation, reward, terminated, truncated, _ = env.step(action)
        chances = summed((p, shown.get(s, s), r, t) for p, s, r, t in world.outcomes(state, action))
        after = world.encode(observation)
        assert chances[after, reward, terminated] > 0
        seen[action, after - state, reward] += 1
        for (s, r, _), p in chances.items():
            expected[action, s - state, r] += p
        state, done = after, terminated or truncated
    assert all(abs(seen[key] - count) < 4 * count**0.5 + 2 for key, count in expected.items())


def test_blackjack_has_the_exact_values():
    world = tabrl.world("Blackjack-v1")
    assert tabrl.solve(world).start_value == pytest.approx(REFERENCES["gym.blackjack.sab.vstar"]["value"], abs=1e-6)
    hits_below_20 = (np.indices(world.state_shape)[0].ravel() < 20).astype(int)
    for name in ("Blackjack-v1", "blackjack"):
        policy = world.as_observed(np.eye(2)[hits_below_20]).argmax(axis=1)
        assert tabrl.evaluate(name, policy).start_value == pytest.approx(-0.350111146, abs=1e-6)
    soft_13 = tabrl.world("blackjack", hand=(13, 2, True))
    assert tabrl.evaluate(soft_13, policy).start_value == pytest.approx(-0.277204192, abs=1e-6)


def test_the_books_blackjack_has_the_books_strategy():
    sticks = tabrl.solve("blackjack").policy.reshape(32, 11, 2)[12:22, 1:] == 0
    assert (12 + sticks.argmax(axis=0)).T.tolist() == [
        [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
        [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
    ]


def test_a_retired_id_runs_as_its_successor_and_says_so():
    world = tabrl.world("Taxi-v3")
    assert world.name == "Taxi-v4"
    assert "retired Taxi-v3" in world.notes[0]
    assert world.state_name(328) == "(3,1) Y to R"


def test_taxis_mask_makes_actions_illegal():
    taxi = gymnasium.make("Taxi-v4").unwrapped
    assert (tabrl.world("Taxi-v4", action_mask=True).legal == [taxi.action_mask(s) for s in range(500)]).all()


def test_the_word_false_is_not_true():
    assert len(tabrl.world("FrozenLake-v1", is_slippery="false").outcomes(0, 0)) == 1


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake-v1", {"slippery": True}),
        ("FrozenLake-v1", {"is_slippery": "no"}),
        ("FrozenLake-v1", {"map_name": "5x5"}),
        ("FrozenLake-v1", {"desc": ["SZ", "FG"]}),
        ("FrozenLake-v1", {"reward_schedule": (1, 0)}),
        ("FrozenLake-v1", {"success_rate": 2}),
        ("Taxi-v4", {"is_rainy": True, "rainy_probability": 2}),
        ("Taxi-v4", {"rainy": True}),
        ("Taxi-v4", {"bins": 3}),
        ("Taxi-v9", {}),
        ("Pendulum-v1", {}),
        ("no_such_module:Thing-v0", {}),
        ("", {}),
        (5, {}),
    ],
)
def test_bad_input_gets_one_line(name, options):
    with pytest.raises(InputError) as caught:
        tabrl.world(name, **options)
    assert "\n" not in str(caught.value)


def test_an_edited_table_is_the_dynamics():
    env = gymnasium.make("FrozenLake-v1")
    env.unwrapped.P[0][0] = [(1.0, 5, 3.0, False)]
    world = tabrl.world(env)
    assert world.outcomes(0, 0)[0][:3] == (1, 5, 3)


def test_only_harmless_wrappers_keep_the_model():
    env = gymnasium.make("FrozenLake-v1")
    assert tabrl.world(wrappers.TimeLimit(wrappers.RecordEpisodeStatistics(env), 9)).time_limit == 9
    for base in (env, gymnasium.make("Blackjack-v1"), gymnasium.make("tabrl/Cliff-v0")):
        with pytest.raises(InputError, match="no exact model"):
            model_of(wrappers.TransformReward(base, lambda reward: reward - 1))
    assert isinstance(tabrl.world("Taxi-v4", fickle_passenger=True), BlackBox)


class Lake(FrozenLakeEnv):
    """A lake whose own `step` passes each result through `change`."""

    def __init__(self, change, **options):
        super().__init__(**options)
        self.change, self.age = change, 0

    def reset(self, **options):
        self.age = 0
        return super().reset(**options)

    def step(self, action):
        self.age += 1
        return self.change(self, action, super().step)


def paying(extra):
    def change(lake, action, step):
        state, reward, *rest = step(action)
        return state, reward + extra(lake), *rest

    return change


@pytest.mark.parametrize(
    "change",
    [
        paying(lambda lake: lake.s == 63),
        paying(lambda lake: lake.age > 30),
        lambda lake, action, step: step((action + 2) % 4 if lake.np_random.random() < 0.01 else action),
        lambda lake, action, step: (*step(action)[:3], lake.np_random.random() < 0.1, {}),
    ],
    ids=["a far goal", "hidden state", "a rare slip", "random cuts"],
)
def test_a_step_that_strays_from_its_table_has_no_model(change):
    assert isinstance(tabrl.world(Lake(change, map_name="8x8")), BlackBox)


def test_a_table_with_the_wrong_chances_has_no_model():
    real = FrozenLakeEnv(success_rate=0.4)

    def change(lake, action, step):
        real.s = lake.s
        lake.s = (result := real.step(action))[0]
        return result

    assert "as often" in tabrl.world(Lake(change)).why_no_model


def test_a_step_that_keeps_to_its_table_keeps_its_model_and_its_time_limit():
    world = tabrl.world(Lake(lambda lake, action, step: (*step(action)[:3], lake.age >= 25, {})))
    assert isinstance(world, MDP)
    assert (world.time_limit, world.layout.rows) == (25, 4)


def test_a_model_steps_as_it_says_and_masks_what_is_illegal():
    P = [[[(0.25, 1, 1, True), (0.75, 0, 0, False)], []], []]
    env = tabrl.to_env(MDP.from_table(P, noise=[0, 2], time_limit=1))
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [1, 0]
    _, reward, terminated, truncated = np.array([(env.reset(), env.step(1))[1][:4] for _ in range(4000)]).T
    assert terminated.mean() == pytest.approx(0.25, abs=0.03)
    assert reward[terminated == 0].std() == pytest.approx(2, abs=0.1)
    assert truncated.all()
    with pytest.raises(InputError):
        env.step(-1)
