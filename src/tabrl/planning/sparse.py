"""The worth of a policy whose cycles are too entangled for `elimination`, by SciPy's sparse solvers."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning.dynamics import Dynamics
from tabrl.planning.elimination import Worth, endless_total

type Matrix = Any  # a SciPy sparse array

LONGEST_EPISODE = 1e8  # in expected steps, each of which adds a rounding error


def sparse_worth(dynamics: Dynamics, chances: Floats, roots: Ints) -> Worth:
    """Raises FloatingPointError if episodes last so long that rounding would swamp the answer."""
    states, pairs = dynamics.n_states, np.flatnonzero(chances)
    policy = sparse.csr_array((chances.flat[pairs], (pairs // dynamics.n_actions, pairs)), (states, chances.size))
    goes_on = np.where(dynamics.terminated, 0.0, dynamics.chance)
    moves = policy @ sparse.csr_array((goes_on, dynamics.successor, dynamics.first), (chances.size, states))
    moves.eliminate_zeros()
    rewards = policy @ np.column_stack([dynamics.reward, abs(dynamics.reward)])
    ends = (policy @ dynamics.ending > 0) | (np.diff(moves.indptr) == 0)

    reached = _reached(moves, roots)
    _, component = csgraph.connected_components(moves, connection="strong")
    source, target = moves.nonzero()
    open_components = np.union1d(component[ends], component[source[component[source] != component[target]]])
    trapped = reached & ~np.isin(component, open_components)

    totals, unknown = np.zeros((states, 2)), reached
    if dynamics.gamma == 1 and trapped.any():
        totals[trapped, 0] = _trap_totals(moves[trapped][:, trapped], rewards[trapped], component[trapped])
        rises, falls = (_reached(moves.T, np.flatnonzero(~(sign * totals[:, 0] <= 0))) for sign in (1, -1))
        totals[:, 0] = np.select([rises & falls, rises, falls], [np.nan, np.inf, -np.inf])
        totals[rises | falls, 1] = np.inf
        unknown = reached & ~(trapped | rises | falls)
    totals[unknown] = _solve(dynamics.gamma * moves[unknown][:, unknown], rewards[unknown])
    return Worth(totals[:, 0], totals[:, 1], _reached(moves.T, np.flatnonzero(trapped)))


def _reached(moves: Matrix, roots: Ints) -> Bools:
    if len(roots) in (0, moves.shape[0]):
        return np.full(moves.shape[0], len(roots) > 0)
    return np.isfinite(csgraph.dijkstra(moves, indices=roots, unweighted=True, min_only=True))


def _trap_totals(moves: Matrix, rewards: Floats, component: Ints) -> Floats:
    """Each trap is judged by the reward on a round trip from one of its states."""
    _, homes, trap = np.unique(component, return_index=True, return_inverse=True)
    away = np.ones(len(component))
    away[homes] = 0.0
    trips = _solve(moves @ sparse.diags_array(away), rewards)[homes]
    return np.array([endless_total(reward, size) for reward, size in trips])[trap]


def _solve(moves: Matrix, rewards: Floats) -> Floats:
    """The x with x = rewards + moves @ x, for each column of rewards."""
    if not rewards.any():
        return rewards
    system = sparse.csr_array(sparse.eye_array(len(rewards)) - moves)
    if _well_mixed(system):
        columns = [_iterate(system, column) for column in rewards.T]
        if all(np.isfinite(column).all() for column in columns):
            return np.column_stack(columns)
    # The diagonal dominates, so pivoting is needless, and without it tiny values keep their digits.
    try:
        factors = linalg.splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError as singular:
        raise FloatingPointError from singular
    if not abs(factors.solve(np.ones(len(rewards)))).max() < LONGEST_EPISODE:
        raise FloatingPointError
    solution = factors.solve(rewards)
    return np.asarray(solution + factors.solve(rewards - system @ solution))


def _well_mixed(system: Matrix) -> bool:
    """Whether no order of the states keeps neighbours close. Factors then fill up, but iteration is quick."""
    place = np.argsort(csgraph.reverse_cuthill_mckee(system))
    source, target = system.nonzero()
    return bool(np.mean((place[source] - place[target]) ** 2.0) > 10 * len(place))


def _iterate(system: Matrix, rewards: Floats) -> Floats:
    """The solution to within rounding, or NaN if it does not come quickly."""
    solution = np.zeros(len(rewards))
    for _ in range(6):
        residual = rewards - system @ solution
        largest = abs(residual).max()
        if largest <= 1e-14 * abs(solution).max():
            return solution
        solution += largest * linalg.bicgstab(system, residual / largest, rtol=1e-9, maxiter=500)[0]
    return np.full(len(rewards), np.nan)
