import pickle
from pathlib import Path

import numpy as np
import pytest
from small_worlds import assert_same_runs, corridor

import tabrl
from tabrl.training import recipe

SMALL = {"runs": 3, "episodes": 20}
RULE = """
from tabrl.agents import algorithm, move_toward

@algorithm("myopic")
def myopic(agent, step):
    move_toward(agent, step.state, step.action, step.reward)
"""


def pasted(run, how):
    status, _, err = run(f"{how.command.removeprefix('tabrl ')} --save again.npz")
    assert status == 0, err
    return tabrl.load("again.npz"), eval(how.python)


@pytest.mark.parametrize(
    ("name", "options", "agent", "settings"),
    [
        ("cliff", {}, "sarsa", {"gamma": 1, "seed": 4, "first_run": 2}),
        ("gridworld", {"size": 6, "time_limit": 30}, "q-learning", {"epsilon": tabrl.linear(1, 0), "initial": -3}),
        ("FrozenLake-v1", {"desc": ["SF", "HG"], "is_slippery": False}, "q-learning", {"alpha": "1/n"}),
        ("cliff", {"map": Path("it's $HOME; 8.txt")}, "sarsa-lambda", {"lam": 0.5}),
        ("FrozenLake-v1", {"map_name": "8x8"}, "td-0", {"policy": "optimal"}),
    ],
)
def test_a_recipe_repeats_a_saved_result(run, name, options, agent, settings):
    Path("it's $HOME; 8.txt").write_text("S..\n..G\n")
    tabrl.train(tabrl.world(name, **options), agent, **SMALL, **settings).save("first.npz")
    result = tabrl.load("first.npz")
    for again in pasted(run, recipe(result)):
        assert_same_runs(result, again)


def test_changes_reach_the_world_and_replace_the_way_to_explore(run):
    how = recipe(tabrl.train("cliff", **SMALL), time_limit=7, temperature=2.0)
    wanted = tabrl.train(tabrl.world("cliff", time_limit=7), temperature=2.0, **SMALL)
    for again in pasted(run, how):
        assert_same_runs(wanted, again)


def test_a_rule_is_named_by_its_file(run):
    Path("my rule.py").write_text(RULE)
    result = tabrl.train("gridworld", "my rule.py", **SMALL)
    assert_same_runs(result, pasted(run, recipe(result))[0])


def test_what_has_no_words_is_left_to_python():
    world, initial = corridor([1, 2]), np.ones((2, 2))
    result = tabrl.train(world, initial=initial, **SMALL)
    how = recipe(result)
    assert how.command is None
    assert_same_runs(result, eval(how.python))


def test_a_source_follows_its_world_until_the_world_is_changed_by_hand():
    world = tabrl.world(tabrl.world("gridworld", size=4), gamma=0.5)
    assert pickle.loads(pickle.dumps(world)).source == ("gridworld", {"size": 4, "gamma": 0.5})
    assert world.with_details(time_limit=3).source is None
