"""Reading transition and reward matrices, dense or sparse.

Every layout is first put in the model's own order, state by state, so that no outcome has to be sorted.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from scipy import sparse

from tabrl.errors import InputError, unknown
from tabrl.model.arrays import Floats, Ints, hand_over, offsets, owners
from tabrl.model.checks import brief, whole
from tabrl.model.limits import check_size
from tabrl.model.transitions import entering_an_end, start_distribution, state_called

SHAPES = {"ASS": "(actions, states, states)", "SAS": "(states, actions, states)"}

type Stack = Any  # a dense (states, actions, states) array, or a sparse one with a row for each state and action


def read_matrices(P: Any, R: Any, start: Any, axes: str, terminal: Any, state_names: Sequence[str]) -> dict[str, Any]:
    if axes not in SHAPES:
        raise unknown("order of axes", axes, SHAPES)
    stack = _stacked("P", P, axes)
    n_states, n_actions = shape = _states_and_actions(stack)
    counts, next_state, probability = _entries(stack)
    reward = _rewards(R, axes, shape, counts, next_state)

    acting = np.ones(n_states, bool)
    acting[_terminal_states(terminal, n_states, state_names)] = False
    first = offsets(counts)
    state = owners(first[::n_actions])
    if not (live := (probability != 0) & (reward != -np.inf) & acting[state]).all():
        first = offsets(live)[first]
        state, next_state, probability, reward = state[live], next_state[live], probability[live], reward[live]
    terminated = entering_an_end(n_states, state, next_state, probability, reward)
    columns = {"probability": probability, "next_state": next_state, "reward": reward, "terminated": terminated}
    return {
        "n_actions": n_actions,
        "first": first,
        "start": start_distribution(state_called(start, state_names), n_states),
        **{name: hand_over(column) for name, column in columns.items()},
    }


def from_pairs(P: Any, R: Any, states: Any, actions: Any) -> tuple[Stack, Floats]:
    """QuantEcon's form, in which P and R have a row for each listed pair, as `axes="SAS"` wants them."""
    rows, R = P if _is_sparse(P) else _dense("P", P), _dense("R", R)
    states, actions = _dense("s_indices", states), _dense("a_indices", actions)
    if rows.ndim != 2 or not 0 < R.size == rows.shape[0] or not R.shape == states.shape == actions.shape == (R.size,):
        raise InputError("With s_indices and a_indices, both of them, P and R must each have a row for each pair.")
    n_states, n_actions = rows.shape[1], whole("Each of a_indices", actions.max(), 0) + 1
    check_size("P", n_states, n_actions)
    try:
        pairs = np.ravel_multi_index((states, actions), (n_states, n_actions))
    except TypeError, ValueError:
        raise InputError(
            f"s_indices and a_indices must be whole numbers from 0, with states below {n_states:,}."
        ) from None
    rewards = np.zeros(n_states * n_actions)
    rewards[pairs] = R
    entries = sparse.coo_array(rows)
    return sparse.csr_array((entries.data, (pairs[entries.row], entries.col)), (len(rewards), n_states)), rewards


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def _holds_sparse(given: Any) -> bool:
    is_list = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.dtype == object)
    return is_list and any(map(_is_sparse, given))


def _dense(name: str, given: Any) -> Any:
    try:
        array = np.asarray(given)
        return array if array.dtype.kind in "biuf" else np.array(array.tolist(), np.float64)
    except TypeError, ValueError:
        raise InputError(f"{name} must be an array of numbers with rows of equal length, not {brief(given)}.") from None


def _stacked(name: str, given: Any, axes: str) -> Stack:
    if _holds_sparse(given):
        matrices = [matrix if _is_sparse(matrix) else _dense(name, matrix) for matrix in given]
        shape = tuple(matrix.shape for matrix in matrices)
        if axes == "ASS" and all(len(each) == 2 and each == shape[0][::-1] for each in shape):
            return _interleaved(name, matrices)
    else:
        array = given if _is_sparse(given) else _dense(name, given)
        shape = array.shape
        if len(shape) == 3 and all(shape) and not _is_sparse(array):
            array = array.swapaxes(0, 1) if axes == "ASS" else array
            if array.shape[0] == array.shape[2]:
                return array
        elif len(shape) == 2 and all(shape) and axes == "SAS" and shape[0] % shape[1] == 0:
            return array.tocsr() if _is_sparse(array) else array.reshape(shape[1], -1, shape[1])
    other = "SAS" if axes == "ASS" else "ASS"
    raise InputError(
        f'{name} has shape {brief(shape)}, and must be {SHAPES[axes]}. For {SHAPES[other]}, pass axes="{other}".'
    )


def _interleaved(name: str, matrices: list[Any]) -> Stack:
    """One sparse matrix from one for each action."""
    matrices = list(map(sparse.csr_array, matrices))
    n_states, n_actions = matrices[0].shape[0], len(matrices)
    check_size(name, n_states, n_actions, sum(matrix.nnz for matrix in matrices))
    by_action: Any = sparse.vstack(matrices, format="csr")
    return by_action[np.arange(n_states * n_actions).reshape(n_actions, n_states).T.ravel()]


def _states_and_actions(stack: Stack) -> tuple[int, int]:
    return stack.shape[-1], stack.shape[0] // stack.shape[1] if _is_sparse(stack) else stack.shape[1]


def _entries(stack: Stack) -> tuple[Ints, Ints, Floats]:
    """The number of entries in each row, then each entry's column and value. None is the user's own array."""
    shape = _states_and_actions(stack)
    if _is_sparse(stack):
        check_size("P", *shape, stack.nnz)
        return np.diff(stack.indptr), stack.indices[: stack.nnz].copy(), stack.data[: stack.nnz].copy()
    check_size("P", *shape, int(np.count_nonzero(stack)))
    filled = stack != 0
    columns = np.broadcast_to(np.arange(shape[0], dtype=np.int32), stack.shape)
    return filled.sum(axis=2).ravel(), columns[filled], stack[filled]


def _rewards(R: Any, axes: str, shape: tuple[int, int], counts: Ints, next_state: Ints) -> Floats:
    """The reward of each transition."""
    if not _holds_sparse(R):
        R = R if _is_sparse(R) else _dense("R", R)
        if R.shape in (shape, shape[:1]) or (axes == "SAS" and R.shape == counts.shape):
            each_pair = (R.toarray() if _is_sparse(R) else R).reshape(shape[0], -1)
            return np.repeat(np.broadcast_to(each_pair.astype(np.float64), shape), counts)
        if R.ndim < 3 and R.shape != (len(counts), shape[0]):
            raise InputError(f"R has shape {R.shape}. It must be (states, actions) = {shape}, or shaped like P.")
    stack = _stacked("R", R, axes)
    if _states_and_actions(stack) != shape:
        raise InputError(f"R must have as many states and actions as P: {shape[0]:,} and {shape[1]:,}.")
    if not len(next_state):
        return np.zeros(0)
    pair = owners(offsets(counts))
    rewards = stack[pair, next_state] if _is_sparse(stack) else stack[*np.divmod(pair, shape[1]), next_state]
    return np.asarray(rewards, np.float64).ravel()


def _terminal_states(terminal: Any, n_states: int, names: Sequence[str]) -> list[int]:
    listed = np.ravel(list(terminal) if isinstance(terminal, set) else terminal)
    if listed.dtype == bool and len(listed) == n_states:
        listed = np.flatnonzero(listed)
    return [
        whole("Each terminal state", state_called(state, names, "terminal state"), 0, n_states - 1)
        for state in listed.tolist()
    ]
