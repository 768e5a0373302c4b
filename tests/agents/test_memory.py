import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_worlds import assert_same_runs, corridor, play, random_world

import tabrl
from tabrl.agents.memory import PriorityQueue, Sizes
from tabrl.kernel.shares import share

pushes = st.tuples(st.integers(0, 3), st.integers(0, 2), st.floats(0, 10))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(pushes | st.none(), max_size=40))
def test_the_queue_gives_the_most_urgent_pair(operations):
    queue = share(PriorityQueue.allocate(Sizes(1, 1, np.zeros((4, 3)), 0, 0, True, 0)), 0, 0)
    waiting = {}
    for operation in operations:
        if operation:
            queue.push(*operation)
            waiting[operation[:2]] = max(operation[2], waiting.get(operation[:2], 0))
        elif waiting:
            assert max(waiting.values()) == waiting.pop(queue.pop())
        assert queue.length() == len(waiting)


def test_a_model_follows_a_change_in_a_deterministic_world():
    q = play(corridor([1]), "dyna-q", [0] * 11, alpha=1, planning=20, changes={10: corridor([7])})
    assert q[0, 0] == 7


def test_a_model_weighs_outcomes_by_how_often_they_came():
    table = [[[(0.9, 1, 0.0, False), (0.1, 0, 0.0, True)], []], [[(1.0, 1, 1.0, True)], []]]
    world = tabrl.MDP.from_table(table, start=0, gamma=1.0)
    result = tabrl.train(world, "prioritized-sweeping", alpha=1, episodes=500, runs=5)
    np.testing.assert_allclose(result.q[:, 0, 0], result.returns.mean(axis=1), atol=2e-4)


@pytest.mark.parametrize("agent", ["monte-carlo", "dyna-q"])
def test_long_arrays_grow_as_they_fill(agent, monkeypatch):
    world = random_world(time_limit=10**9)
    roomy = tabrl.train(world, agent, episodes=50, runs=3)
    monkeypatch.setattr("tabrl.training.batch.FIRST_ROOM", 2)
    assert_same_runs(tabrl.train(world, agent, episodes=50, runs=3), roomy)
