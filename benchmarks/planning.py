"""The exact solver against QuantEcon's modified policy iteration, to an error of 1e-6 at γ 0.99.

Run `python -m benchmarks.planning`, or add `--quick` to leave out the largest models. Times are CPU seconds, the best
of several. QuantEcon's model is built outside its time, and tabrl's time includes all of its own preparation.
"""

import sys
import tempfile
import time
import tracemalloc
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from quantecon.markov import DiscreteDP
from rich.console import Console
from rich.table import Table
from scipy import sparse

import tabrl

GAMMA, TOLERANCE = 0.99, 1e-6


def timed(work, repeats):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        result = work()
        times.append(time.process_time() - began)
    return min(times), result


def for_quantecon(world):
    """The same model, with one more state that absorbs every ended episode."""
    states, actions = np.nonzero(np.vstack([world.legal, np.zeros(world.n_actions, bool)]))
    idle = np.setdiff1d(np.arange(world.n_states + 1), states)
    rows = np.repeat(np.arange(len(states)), np.diff(world.first)[world.legal.ravel()])
    columns = np.where(world.terminated, world.n_states, world.next_state)
    P = sparse.csr_matrix((world.probability, (rows, columns)), (len(states), world.n_states + 1))
    P = sparse.vstack([P, sparse.identity(world.n_states + 1, format="csr")[idle]], format="csr")
    R = np.append(np.bincount(rows, world.probability * world.reward), np.zeros(len(idle)))
    states, actions = np.append(states, idle), np.append(actions, np.zeros_like(idle))
    order = np.argsort(states, kind="stable")
    if not world.episodic:  # nothing leads to the extra state, and it would blunt QuantEcon's stopping rule
        order, P = order[:-1], P[:, :-1]
    return DiscreteDP(R[order], P[order], GAMMA, states[order], actions[order])


def solve_afresh(world):
    """tabrl remembers what it has worked out about a world, but not about a copy."""
    return tabrl.solve(copy(world), GAMMA, TOLERANCE)


def race(world):
    peer, repeats = for_quantecon(world), 7 if len(world.reward) < 2_000_000 else 2
    # QuantEcon's values are within half of its epsilon.
    theirs, answer = timed(partial(peer.solve, "mpi", epsilon=2 * TOLERANCE, max_iter=10**6), repeats)
    ours, best = timed(partial(solve_afresh, world), repeats)
    gap = abs(best.values - answer.v[: world.n_states]).max()
    assert gap <= 2 * TOLERANCE, gap
    return f"{theirs:.4f}", f"{ours:.4f}", f"{theirs / ours:.1f}x", f"{best.error_bound:.0e}"


def lake(size, hole, slip=2 / 3):
    return tabrl.world("lake", size=size, holes=0.1, slip=slip, step_reward=-1, goal_reward=-1, hole_reward=hole)


def with_endings(states, actions, branching):
    world = tabrl.world("random", states=states, actions=actions, branching=branching, ending=0)
    return replace(world, terminated=world.next_state % 100 == 99)


def inventory(capacity, orders, demands=30):
    """Order stock at a fixed and a unit cost, sell what is asked for, and pay to store the rest."""
    stock, order, demand = np.indices((capacity, orders, demands)).reshape(3, -1)
    held = np.minimum(stock + order, capacity - 1)
    sold = np.minimum(held, demand)
    return tabrl.MDP(
        n_actions=orders,
        first=np.arange(0, len(stock) + 1, demands),
        probability=np.full(len(stock), 1 / demands),
        next_state=held - sold,
        reward=3 * sold - order - 20 * (order > 0) - 0.05 * (held - sold),
        terminated=np.zeros(len(stock), bool),
        start=np.arange(capacity) == 0,
    )


def models(quick):
    for size in (100, 300) if quick else (100, 300, 1000):
        for hole in (-1, -100):
            yield f"{size}x{size} grid, holes {hole}", lake(size, hole)
    for hole in (-1, -100):
        yield f"300x300 grid, holes {hole}, slip 0.2", lake(300, hole, slip=0.2)
    shapes = [
        (1000, 4, 5),
        (10_000, 4, 2),
        (10_000, 10, 20),
        (2000, 50, 10),
        (500, 100, 50),
        (100_000, 4, 5),
        (1_000_000, 4, 3),
    ]
    for states, actions, branching in shapes[:-1] if quick else shapes:
        world = tabrl.world("random", states=states, actions=actions, branching=branching, ending=0)
        yield f"random, {states:,} x {actions}, {branching} successors", world
    yield "random, 5,000 x 20, 8 successors, 1% of states end it", with_endings(5000, 20, 8)
    yield "inventory, 500 x 100", inventory(500, 100)
    yield "car rental", tabrl.world("car-rental")


def million_states_from_a_map():
    cells = np.where(np.random.default_rng(0).random((1000, 1000)) < 0.1, "H", "F")
    cells[0, 0], cells[-1, -1] = "S", "G"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lake.txt")
        path.write_text("\n".join(map("".join, cells)))
        for hole in (-1, -100):
            build = partial(tabrl.world, "lake", map=path, step_reward=-1, goal_reward=-1, hole_reward=hole)
            building, world = timed(build, 2)
            solving, _ = timed(partial(solve_afresh, world), 2)
            del world
            tracemalloc.start()
            world = build()
            built = tracemalloc.get_traced_memory()[1]
            tabrl.solve(world, GAMMA)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield (
                f"A million states from a map, holes {hole}: built in {building:.2f} s and {built / 1e6:.0f} MB; "
                f"solved in {solving:.2f} s, with a peak of {peak / 1e6:.0f} MB in all."
            )


def main():
    console, quick = Console(), "--quick" in sys.argv
    table = Table("model", "QuantEcon", "tabrl", "speed-up", "error bound", box=None)
    for name, world in models(quick):
        table.add_row(name, *race(world))
    console.print(table)
    for line in () if quick else million_states_from_a_map():
        console.print(line)


if __name__ == "__main__":
    main()
