"""Reading transition and reward matrices, dense or sparse."""

from typing import Any

import numpy as np

from tabrl.errors import InputError, unknown
from tabrl.model.arrays import Floats, Ints
from tabrl.model.checks import brief, whole
from tabrl.model.limits import check_size
from tabrl.model.transitions import arrange, entering_an_end

SHAPES = {"ASS": "(actions, states, states)", "SAS": "(states, actions, states)"}


def read_matrices(P: Any, R: Any, start: Any, axes: str, terminal: Any) -> dict[str, Any]:
    if axes not in SHAPES:
        raise unknown("order of axes", axes, SHAPES)
    matrices = _by_action("P", P, axes)
    n_states, n_actions = matrices[0].shape[0], len(matrices)
    sizes = [int(matrix.nnz if _is_sparse(matrix) else np.count_nonzero(matrix)) for matrix in matrices]
    check_size("P", n_states, n_actions, sum(sizes))
    state, next_state, probability = map(np.concatenate, zip(*map(_entries, matrices), strict=True))
    action = np.repeat(np.arange(n_actions), sizes)
    reward = _rewards(R, axes, (n_states, n_actions), state, action, next_state)

    ends = _terminal_states(terminal, n_states)
    live = (probability != 0) & (reward != -np.inf) & ~np.isin(state, ends)
    state, action, next_state, probability, reward = (x[live] for x in (state, action, next_state, probability, reward))
    terminated = entering_an_end(n_states, state, next_state, probability, reward)
    columns = {"probability": probability, "next_state": next_state, "reward": reward, "terminated": terminated}
    return arrange(n_states, n_actions, state, action, start, **columns)


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def _holds_sparse(given: Any) -> bool:
    is_list = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.dtype == object)
    return is_list and any(map(_is_sparse, given))


def _dense(name: str, given: Any) -> Any:
    try:
        array = np.asarray(given)
        return array if array.dtype.kind in "biuf" else np.array(array.tolist(), np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers with rows of equal length, not {brief(given)}.") from None


def _by_action(name: str, given: Any, axes: str) -> list[Any]:
    """One (states, states) matrix for each action."""
    if _holds_sparse(given):
        matrices = [matrix.tocsr() if _is_sparse(matrix) else _dense(name, matrix) for matrix in given]
        shape, fits = tuple(matrix.shape for matrix in matrices), axes == "ASS"
    else:
        array = given if _is_sparse(given) else _dense(name, given)
        matrices, shape, fits = [], array.shape, True
        if array.ndim == 3 and not _is_sparse(array):
            matrices = list(array if axes == "ASS" else array.swapaxes(0, 1))
        elif array.ndim == 2 and axes == "SAS" and array.shape[1] and array.shape[0] % array.shape[1] == 0:
            array, n_actions = array.tocsr() if _is_sparse(array) else array, array.shape[0] // array.shape[1]
            matrices = [array[action::n_actions] for action in range(n_actions)]
    if not (fits and matrices and all(m.ndim == 2 and m.shape == matrices[0].shape[::-1] for m in matrices)):
        other = "SAS" if axes == "ASS" else "ASS"
        raise InputError(
            f'{name} has shape {brief(shape)}, and must be {SHAPES[axes]}. For {SHAPES[other]}, pass axes="{other}".'
        )
    return matrices


def _entries(matrix: Any) -> tuple[Ints, Ints, Floats]:
    if _is_sparse(matrix):
        entries = matrix.tocoo()
        return entries.row, entries.col, entries.data
    rows, columns = np.nonzero(matrix)
    return rows, columns, matrix[rows, columns]


def _rewards(R: Any, axes: str, shape: tuple[int, int], state: Ints, action: Ints, next_state: Ints) -> Floats:
    """The reward of each transition."""
    if not _holds_sparse(R):
        R = R.toarray() if _is_sparse(R) and R.shape == shape else R if _is_sparse(R) else _dense("R", R)
        if R.shape in (shape, shape[:1]):
            return np.asarray(R[state, action] if R.ndim == 2 else R[state], np.float64)
        if R.ndim < 3 and R.shape != (shape[0] * shape[1], shape[0]):
            raise InputError(f"R has shape {R.shape}. It must be (states, actions) = {shape}, or shaped like P.")
    matrices = _by_action("R", R, axes)
    if (matrices[0].shape[0], len(matrices)) != shape:
        raise InputError(f"R must have as many states and actions as P: {shape[0]:,} and {shape[1]:,}.")
    reward = np.zeros(len(state))
    for taken, matrix in enumerate(matrices):
        if (span := slice(*np.searchsorted(action, [taken, taken + 1]))).stop > span.start:
            reward[span] = np.asarray(matrix[state[span], next_state[span]]).ravel()
    return reward


def _terminal_states(terminal: Any, n_states: int) -> list[int]:
    listed = np.ravel(list(terminal) if isinstance(terminal, set) else terminal)
    if listed.dtype == bool and len(listed) == n_states:
        listed = np.flatnonzero(listed)
    return [whole("Each terminal state", state, 0, n_states - 1) for state in listed.tolist()]
