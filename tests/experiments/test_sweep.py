"""What a sweep trains, and how it ranks."""

import gc
import re
import weakref
from threading import Event

import gymnasium
import numpy as np
import pytest
from sweeps import assert_same, small_sweep, write_rule

import tabrl
from tabrl.experiments import work
from tabrl.experiments.plan import plan
from tabrl.experiments.request import Request
from tabrl.planning import exact
from tabrl.training.learner import Learner


def labels(world, *agents, **options):
    return [(each.place.label, each.label) for each in plan(Request.create(world, agents, **options))[0]]


def test_each_setting_is_what_train_gives():
    result = tabrl.sweep("cliff", "q-learning", "sarsa", alpha=[0.1, 0.5], epsilon=[0.05, 0.2], runs=20, episodes=150)
    entries = result.to_dict()["settings"]
    assert [entry["rank"] for entry in entries] == list(range(1, 9))
    assert (np.diff([entry["online_return"]["mean"] for entry in entries]) <= 0).all()
    for row, entry in zip(result.rows, entries, strict=True):
        alone = tabrl.train(
            "cliff", entry["agent"], alpha=entry["alpha"], epsilon=entry["epsilon"], runs=20, episodes=150
        )
        np.testing.assert_array_equal(row.sample.records["regret"], alone.regret)
        summary = alone.to_dict()["agents"][0]
        for key in ("runs", "optimal_runs", "looping_runs", "median_regret", "online_return"):
            assert entry[key] == summary[key]


def test_the_winner_s_figure_comes_from_fresh_seeds():
    result = small_sweep()
    winner = result.to_dict()["fresh"][0]["winner"]
    assert winner["label"] == result.rows[0].setting.label
    assert winner["mean"] != result.to_dict()["settings"][0]["mean"]
    assert winner["mean"]["mean"] == tabrl.train("cliff", **winner["settings"]).online_returns.mean()
    assert f"{winner['mean']['mean']:.0f}"[:3] in str(result).splitlines()[1]


def test_fresh_seeds_remove_the_winner_s_luck():
    """Among settings that differ only in their luck, the best of 12 looks better than it is."""
    options = {"episodes": 10, "alpha": 0.5}
    truth = tabrl.train("cliff", runs=5000, **options).online_returns
    equals = [f"q-learning:seed={seed}" for seed in range(12)]
    sweeps = [tabrl.sweep("cliff", equals, runs=8, first_run=8 * trial, **options) for trial in range(15)]
    error = truth.std() / np.sqrt(8 * 15)
    assert np.mean([each.rows[0].mean.mean for each in sweeps]) > truth.mean() + 3 * error
    assert np.mean([each.winners["cliff"].mean.mean for each in sweeps]) == pytest.approx(truth.mean(), abs=3 * error)


@pytest.mark.parametrize(
    ("world", "agent", "options"),
    [
        ("cliff", "sarsa", {"rank_by": "steps", "gamma": 1, "episodes": 6}),
        ("Taxi-v4", "q-learning", {"episodes": None, "steps": 3000}),
        ("Taxi-v4", "td-0", {"episodes": 5}),
    ],
)
def test_how_runs_are_cut_into_pieces_changes_no_bit(world, agent, options, monkeypatch):
    whole = small_sweep(world, agent, workers=1, runs=9, **options)
    monkeypatch.setattr(work, "PIECE_BYTES", 1)
    monkeypatch.setattr(work, "LANES_BYTES", 1)
    assert_same(whole, small_sweep(world, agent, workers=3, runs=9, **options))


def test_steps_until_optimal_counts_those_that_never_get_there():
    result = tabrl.sweep("cliff", "q-learning", alpha=[0.01, 0.25, 1], rank_by="steps", runs=16, episodes=205)
    assert [row.setting.parameters["alpha"] for row in result.rows] == [1, 0.25, 0.01]
    assert result.rows[-1].failed == 16
    for row in result.rows:
        alone = tabrl.train("cliff", **row.setting.setup.settings.as_options())
        for run, gradings in enumerate(alone.arrays["checkpoints"]):
            expected = alone.steps[run] if alone.optimal[run] else np.inf
            for each in gradings[::-1] if alone.optimal[run] else ():
                if not each["optimal"]:
                    break
                expected = each["steps"]
            assert row.sample.records["steps_to_optimal"][run] == expected


def test_no_winner_is_named_where_no_run_gets_there():
    assert str(small_sweep(rank_by="steps", episodes=2)).startswith("No winner on cliff")


def test_regret_is_ranked_apart_for_each_discount():
    assert list(small_sweep(gamma=[0.5, 0.9], rank_by="regret").winners) == ["cliff:gamma=0.5", "cliff:gamma=0.9"]
    assert list(small_sweep(gamma=[0.5, 0.9]).winners) == ["cliff"]


def test_predictors_are_ranked_by_error():
    result = small_sweep("Taxi-v4", "td-0", episodes=5)
    assert result.measure.name == "error"
    assert result.rows[0].mean.mean < result.rows[1].mean.mean


def test_a_world_with_no_model_is_ranked_by_samples():
    result = small_sweep("CartPole-v1", runs=2, episodes=5, rank_by="score")
    alone = tabrl.train("CartPole-v1", **result.rows[0].setting.setup.settings.as_options())
    np.testing.assert_array_equal(result.rows[0].figures(), alone.score)
    assert result.to_dict()["settings"][0]["optimal_runs"] is None


def test_a_setting_that_diverges_or_breaks_does_not_stop_the_rest(tmp_path):
    result = small_sweep(agent=write_rule(tmp_path), alpha=0.5, boost=[50, 0, 1])
    assert [(row.setting.parameters["boost"], row.failed) for row in result.rows] == [(1, 0), (50, 12), (0, 12)]
    assert "mine:boost=50 diverged in 12 of 12 runs" in str(result)
    assert "divides by zero" in result.rows[2].sample.problem
    assert list(result.contests[0].ranking.differences) == [result.rows[1]]
    with pytest.raises(tabrl.InputError, match="divides by zero"):
        small_sweep(agent=write_rule(tmp_path), boost=0)


def test_an_error_in_an_environment_costs_only_the_settings_that_meet_it():
    class Brittle(gymnasium.Env):
        observation_space = action_space = gymnasium.spaces.Discrete(2)

        def reset(self, *, seed=None, options=None):
            return 0, {}

        def step(self, action):
            return 1, {0: 1.0}[action], True, False, {}

    result = small_sweep(Brittle(), epsilon=[0, 1], initial=np.array([[1.0, -1.0]] * 2), runs=2)
    assert [row.failed for row in result.rows] == [0, 0, 2, 2]
    assert re.search(
        r"1 other could not be trained. test_sweep.py, line \d+: KeyError: 1", " ".join(str(result).split())
    )


def test_one_long_run_shows_its_progress():
    seen, stop = [], Event()
    with pytest.raises(KeyboardInterrupt):
        small_sweep(runs=1, episodes=10**7, stop=stop, progress=lambda fraction: seen.append(fraction) or stop.set())
    assert 0 < seen[0] < 0.5


def test_settings_hold_no_tables_of_their_own():
    first, second = (row.setting.setup for row in small_sweep("random-walk", "td-0").rows)
    assert first.tables["policy"] is second.tables["policy"]
    assert "first_q" not in vars(first)


def test_a_rule_that_cannot_compile_stops_the_sweep_at_once(trained):
    def broken(agent, step):
        agent.q[step.state, step.action] = agent.alpha * step.bonus

    with pytest.raises(tabrl.InputError, match="a step has no bonus"):
        small_sweep(agent=broken, alpha=np.linspace(0.1, 1, 50), workers=1)
    assert len(trained) <= 3


def test_threads_compile_a_rule_once_for_all_its_settings(monkeypatch):
    def new_rule(agent, step):
        agent.q[step.state, step.action] += agent.alpha * step.reward

    made, real = [], Learner._kernel
    monkeypatch.setattr(Learner, "_kernel", lambda *given, **named: made.append(1) or real(*given, **named))
    small_sweep(agent=new_rule, epsilon=[0.1, 0.2, 0.3], episodes=2, workers=4)
    assert len(made) == 1


def test_a_world_is_solved_once_and_not_kept_alive(monkeypatch):
    solved, real = [], exact.optimum
    monkeypatch.setattr(exact, "optimum", lambda *given: solved.append(1) or real(*given))
    world = weakref.ref(small_sweep(workers=1, rank_by="steps").rows[0].setting.setup.world)
    gc.collect()
    assert (len(solved), world()) == (1, None)


def test_an_option_multiplies_only_those_that_take_it():
    assert labels(["cliff", "gridworld"], "random", "n-step-sarsa", n=[2, 4], world_options={"size": [3, 4]}) == [
        (world, agent)
        for world in ("cliff", "gridworld:size=3", "gridworld:size=4")
        for agent in ("random", "n-step-sarsa:n=2", "n-step-sarsa:n=4")
    ]
    mixed = labels(["gridworld", "FrozenLake-v1"], "sarsa", world_options={"size": 3, "is_slippery": [True, False]})
    assert [world for world, _ in mixed] == [
        "gridworld",
        *(f"FrozenLake-v1:is_slippery={x}" for x in ("true", "false")),
    ]


@pytest.mark.parametrize(
    ("agent", "options", "expected"),
    [
        ("sarsa", {"epsilon": [0.1, 0.2], "ucb": 2}, ["sarsa:epsilon=0.1", "sarsa:epsilon=0.2", "sarsa:ucb=2"]),
        ("sarsa", {"alpha": [0.1, "0.10", "1/n"]}, ["sarsa:alpha=0.1", "sarsa:alpha=1/n"]),
        ("sarsa:alpha=0.5", {"alpha": [0.1, 0.2]}, ["sarsa:alpha=0.5"]),
        ({"name": "sarsa", "alpha": [1]}, {"alpha": [0.1, 0.2]}, ["sarsa:alpha=1"]),
        ("sarsa", {"initial": list(np.arange(2))}, ["sarsa:initial=0", "sarsa:initial=1"]),
        ("sarsa", {"initial": np.zeros((48, 4))}, ["sarsa"]),
        ("sarsa", {"initial": [0, np.ones((48, 4))]}, ["sarsa:initial=0", "sarsa:initial=#2"]),
        ("td-0", {"policy": [0] * 48}, ["td-0"]),
        ("q-learning", {"replay": [0, 2], "buffer": 9}, ["q-learning:replay=0", "q-learning:replay=2"]),
    ],
)
def test_values_become_settings(agent, options, expected):
    assert [label for _, label in labels("cliff", agent, **options)] == expected


@pytest.mark.parametrize(
    ("world", "agents", "options", "words"),
    [
        ("cliff", [], {}, "at least one agent"),
        ("cliff", ["sarsa"], {"alpha": [0.1, 7]}, "alpha must be"),
        ("cliff", ["sarsa"], {"alpha": []}, "no values"),
        ("cliff", ["sarsa"], {"alhpa": [0.1]}, 'Did you mean "alpha"'),
        ("cliff", ["sarsa"], {"seed": [1, 2]}, "one value"),
        ("cliff", ["sarsa"], {"rank_by": "speed"}, "Unknown ranking"),
        ("cliff", ["sarsa"], {"world_options": {"size": [3, 4]}}, "size"),
        ("cliff", ["sarsa"], {"runs": 10**9}, "runs in all"),
        ("cliff", ["sarsa"], {"workers": 0}, "workers must be"),
        ("cliff", ["sarsa"], {name: np.linspace(0.1, 1, 99) for name in ("alpha", "gamma", "ucb")}, "970,299 settings"),
        ("cliff", ["sarsa", "td-0"], {}, "one kind"),
        ("cliff", ["td-0"], {"rank_by": "regret"}, "rank them by error"),
        ("CartPole-v1", ["sarsa"], {"rank_by": "regret"}, "no model"),
        ([tabrl.world("gridworld", size=size) for size in (3, 4)], ["sarsa"], {}, "Rename one"),
    ],
)
def test_bad_requests_are_refused_before_any_work(world, agents, options, words, trained, tmp_path):
    with pytest.raises(tabrl.InputError, match=words):
        tabrl.sweep(world, *agents, out=tmp_path / "out", **options)
    assert not trained
    assert not (tmp_path / "out").exists()


def test_an_environment_is_known_by_its_code_and_attributes():
    def key(prize, costs):
        class Lever(gymnasium.Env):
            observation_space = action_space = gymnasium.spaces.Discrete(2)

            def __init__(self):
                self.costs = {"pull": {"left": costs}}

            def reset(self, *, seed=None, options=None):
                return 0, {}

            def step(self, action):
                return 1, self._pay(), True, False, {}

            def _pay(self):
                return prize

        return plan(Request.create(Lever(), "sarsa"))[0][0].key

    assert key(1, 0) == key(1, 0)
    assert len({key(1, 0), key(2, 0), key(1, 3)}) == 3
