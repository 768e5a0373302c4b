import copy
import pickle
from dataclasses import replace

import numpy as np
import pytest

from tabrl import MDP, InputError
from tabrl.model import Layout

END = [(1.0, 1, 0.0, True)]


def one_action(*outcomes, **details):
    return MDP.from_table({0: {0: END, 1: list(outcomes)}, 1: {0: END}}, **details)


@pytest.mark.parametrize(
    ("outcomes", "complaint"),
    [
        ([(0.775, 0, 0, False)] + [(0.075, 1, 0, False)] * 4, "add up to 1.075"),
        ([(0.99, 0, 0, False)], "add up to 0.99"),
        ([(0, 0, 0, False)], "add up to 0"),
        ([(-0.5, 0, 0, False), (1.5, 0, 0, False)], "probability is -0.5"),
        ([(np.nan, 0, 0, False)], "probability is nan"),
        ([(1, 2, 0, False)], "next_state is 2"),
        ([(1, -1, 0, False)], "next_state is -1"),
        ([(1, 2**32, 0, False)], "next_state is 4294967296"),
        ([(1, 0.5, 0, False)], "next_state is 0.5"),
        ([(1, np.nan, 0, False)], "next_state is nan"),
        ([(1, 0, np.inf, False)], "reward is inf"),
        ([(1, 0, np.nan, False)], "reward is nan"),
        ([(1, 0, 0, 0.5)], "terminated is 0.5"),
        ([(1, 0, 0, "False")], "each outcome must be"),
        ([(1, (0, 1), 0, False)], "each outcome must be"),
        ([(1, 0, 0)], "each outcome must be"),
        ((1, 0, 0, False), "each outcome must be"),
    ],
)
def test_a_faulty_outcome_is_refused_with_its_state_and_action(outcomes, complaint):
    with pytest.raises(InputError, match=f"state 0, action 1: .*{complaint}"):
        one_action(*outcomes)


@pytest.mark.parametrize(
    "details",
    [
        *({"start": start} for start in (2, -1, 0.5, "a", None, [1], [0.5, 0.6], [2, -1], [np.nan, 1], ["a", "b"])),
        *({"gamma": gamma} for gamma in (1.1, -0.1, np.nan, "0.9", True)),
        *({"time_limit": limit} for limit in (0, 2.5, np.inf)),
        {"state_names": ["a"]},
        {"action_names": ["a", "b", "c"]},
        {"state_shape": (3, 1)},
        {"look_alikes": [(0, 2)]},
        {"layout": "SAS"},
        {"layout": Layout(np.zeros((2, 2), int), ((0, 1), (1, 0)))},
        {"noise": [0, -1, 0]},
        {"hazard": [True]},
    ],
)
def test_faulty_details_are_refused(details):
    with pytest.raises(InputError):
        one_action((1, 0, 0, False), **details)


@pytest.mark.parametrize("P", [None, {}, [], [[]], [[[]]], {"a": {0: END}}, {0: {-1: END}}, {10**9: {0: END}}, [[5]]])
def test_what_is_not_a_table_is_refused(P):
    with pytest.raises(InputError):
        MDP.from_table(P)


@pytest.mark.parametrize("first", [[0, 2, 1, 3, 3], [1, 1, 2, 3, 3], [0, 1, 2, 3, 4], [0, 1, 2, 3], [0, 1.5, 2, 3, 3]])
def test_offsets_must_stay_inside_the_outcomes(first):
    with pytest.raises(InputError, match="first"):
        replace(one_action((1, 0, 0, False)), first=first)


def test_rounding_is_accepted_and_put_right_once():
    world = one_action(*[(0.3333, 0, reward, False) for reward in range(3)])
    assert [p for p, *_ in world.outcomes(0, 1)] == pytest.approx([1 / 3] * 3, abs=1e-15)
    assert replace(world).probability.tobytes() == world.probability.tobytes()


def test_impossible_outcomes_are_dropped():
    assert one_action((0, 1, 9, True), (1, 0, 2, False)).outcomes(0, 1) == [(1, 0, 2, False)]


def test_missing_and_empty_actions_are_illegal_in_dicts_and_lists():
    for P in ({1: {2: END}, 0: {0: END, 1: []}}, [[END], [[], None, END]]):
        assert MDP.from_table(P).legal.tolist() == [[True, False, False], [False, False, True]]


@pytest.mark.parametrize(
    ("row", "ends"), [({0: [(1, 1, 0, False)]}, True), ({}, True), ({0: [(1, 1, -1, False)]}, False)]
)
def test_a_state_where_nothing_can_happen_is_an_end(row, ends):
    assert MDP.from_table({0: {0: [(1, 1, -1, False)]}, 1: row}).outcomes(0, 0) == [(1, 1, -1, ends)]


def test_an_agent_is_never_left_without_an_action():
    world = MDP.from_table([[END], []])
    with pytest.raises(InputError, match="start in state 1"):
        replace(world, start=[0, 1])
    with pytest.raises(InputError, match="leads to state 1"):
        replace(world, terminated=[False])


def test_the_caller_cannot_change_a_model_later():
    mine = np.array([1], np.int32)
    view = mine.view()
    view.flags.writeable = False
    worlds = [replace(MDP.from_table([[END], []]), next_state=given) for given in (mine, view)]
    mine[0] = 99
    for world in (*worlds, copy.deepcopy(worlds[0]), pickle.loads(pickle.dumps(worlds[0]))):
        assert world.next_state.tolist() == [1]
        assert not world.next_state.flags.writeable


def test_details_change_without_a_copy_and_are_checked():
    world = one_action((1, 0, 0, False))
    assert world.with_details(gamma=0.5).reward is world.reward
    assert world.gamma == 0.99
    with pytest.raises(InputError):
        world.with_details(gamma=2)
    with pytest.raises(TypeError):
        world.with_details(next_state=[9, 9, 9])


def test_a_table_can_be_keyed_by_names():
    P = {"high": {"search": [(0.7, "high", 3, False), (0.3, (0, 1), 3, False)]}, (0, 1): {"go": [(1, "end", 0, False)]}}
    with pytest.raises(InputError, match=r"state \(0, 1\), action go: P has no state 'end'"):
        MDP.from_table(P)
    world = MDP.from_table(P | {"end": {}}, start=(0, 1))
    assert (world.state_names, world.action_names) == (("high", "(0, 1)", "end"), ("search", "go"))
    assert (world.start.argmax(), world.outcomes(1, 1)) == (1, [(1, 2, 0, True)])


def test_a_reward_in_the_place_of_terminated_is_refused_even_at_an_end():
    with pytest.raises(InputError, match="terminated is -3"):
        MDP.from_table({0: {0: [(1, 1, False, -3)]}, 1: {}})
