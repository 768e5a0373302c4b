import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import tabrl
from tabrl import MDP, InputError

RANDOM = np.random.default_rng(0)
P = RANDOM.random((3, 5, 5)) * (RANDOM.random((3, 5, 5)) < 0.5) + np.eye(5, k=1) + np.eye(5, k=-4)
P /= P.sum(axis=2, keepdims=True)
R = RANDOM.normal(size=P.shape)
MEAN_R = (P * R).sum(axis=2).T


def stacked(array):
    return sparse.csr_array(array.swapaxes(0, 1).reshape(15, 5))


@pytest.mark.parametrize(
    ("transitions", "rewards", "axes"),
    [
        (P, MEAN_R, "ASS"),
        (P, R, "ASS"),
        (P.tolist(), MEAN_R.tolist(), "ASS"),
        (P.astype(np.float32), sparse.csr_array(MEAN_R), "ASS"),
        ([sparse.csr_matrix(p) for p in P], [sparse.csr_matrix(r) for r in R], "ASS"),
        (np.array([sparse.coo_matrix(p) for p in P], object), R, "ASS"),
        (P.swapaxes(0, 1), R.swapaxes(0, 1), "SAS"),
        (stacked(P), MEAN_R, "SAS"),
        (stacked(P), MEAN_R.ravel(), "SAS"),
        (stacked(P), stacked(R), "SAS"),
    ],
)
def test_every_layout_gives_the_values_of_plain_value_iteration(transitions, rewards, axes):
    values = np.zeros(5)
    for _ in range(300):
        values = (MEAN_R.T + 0.9 * P @ values).max(axis=0)
    world = MDP.from_arrays(transitions, rewards, axes=axes, gamma=0.9)
    assert tabrl.solve(world).values == pytest.approx(values, abs=1e-5)


def test_the_forest_of_pymdptoolbox():
    wait, cut = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3
    world = MDP.from_arrays([wait, cut], [[0, 0], [0, 1], [4, 2]], gamma=0.9)
    assert tabrl.solve(world).values == pytest.approx([26.244, 29.484, 33.484], abs=1e-5)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_the_state_action_pairs_of_quantecon(form):
    """Puterman's two-state problem, whose values have a closed form."""
    rows, pairs = form([[0, 1], [0.5, 0.5], [0, 1]]), {"s_indices": [1, 0, 0], "a_indices": [0, 0, 1]}
    world = MDP.from_arrays(rows, [-1, 5, 10], **pairs, gamma=0.95)
    assert world.legal.tolist() == [[True, True], [True, False]]
    assert tabrl.solve(world).values == pytest.approx([-60 / 7, -20], abs=1e-5)
    for wrong in ({"a_indices": None}, {"s_indices": [2, 0, 0]}, {"a_indices": [0, 0]}, {"a_indices": [0, 0, 0]}):
        with pytest.raises(InputError):
            MDP.from_arrays(rows, [-1, 5, 10], **pairs | wrong)


def test_states_can_be_given_by_name_and_an_unknown_detail_is_refused():
    world = MDP.from_arrays([[[0, 1], [1, 0]]], [-1, 5], "b", terminal=["a"], state_names=["a", "b"])
    assert (world.start.tolist(), world.outcomes(1, 0)) == ([0, 1], [(1, 0, 5, True)])
    with pytest.raises(InputError, match=r'"discount".*gamma'):
        MDP.from_arrays(P, R, discount=0.9)


def test_the_users_matrices_stay_theirs():
    mine = stacked(P)
    world = MDP.from_arrays(mine, MEAN_R, axes="SAS")
    mine.data[:], mine.indices[:] = 0, 0
    assert world.probability.all()
    assert world.next_state.any()


def test_absorbing_and_terminal_states_end_the_episode():
    assert MDP.from_arrays([[[0, 1], [0, 1]]], [-1, 0]).outcomes(0, 0) == [(1, 1, -1, True)]
    assert MDP.from_arrays([[[0, 1], [1, 0]]], [-1, 5], terminal=[1]).outcomes(0, 0) == [(1, 1, -1, True)]


def test_a_zero_row_or_minus_infinity_is_illegal():
    world = MDP.from_arrays([[[1, 0], [0, 0]], [[0, 1], [1, 0]]], [[1, -np.inf], [1, 1]])
    assert world.legal.tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("transitions", "rewards", "complaint"),
    [
        (P.swapaxes(0, 1), MEAN_R, 'axes="SAS"'),
        (P[0], MEAN_R, "P has shape"),
        (P, MEAN_R.T, r"\(5, 3\)"),
        (P, R[:2], "as many states and actions"),
        (P * 0.9, MEAN_R, "state 0, action 0.*0.9"),
        (P, MEAN_R * np.nan, "reward is nan"),
        ([[[1], [1, 0]]], MEAN_R, "equal length"),
        (None, None, "P"),
        (P * 0, MEAN_R, "no transitions"),
    ],
)
def test_faulty_arrays_are_refused(transitions, rewards, complaint):
    with pytest.raises(InputError, match=complaint):
        MDP.from_arrays(transitions, rewards)


def test_memory_follows_the_non_zeros():
    n = 100_000
    ring = sparse.csr_array((np.ones(n), (np.arange(n), (np.arange(n) + 1) % n)))
    tracemalloc.start()
    MDP.from_arrays([ring, ring.T], np.ones((n, 2)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * 2 * n
