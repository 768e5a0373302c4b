"""What can lead where, whatever the chances."""

from typing import Any

import numpy as np
lazy from scipy import sparse

from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.model.memory import remembered
from tabrl.model.search import NEVER, Links, linking, reached_states, spread
from tabrl.planning.dynamics import Dynamics, action_values, any_action, by_state, onward, undiscounted
from tabrl.worlds import model_of

NO_GOAL = "No goal can be reached from the start, so no episode can end. Check the world."


def reachable(world: Any) -> Bools:
    """For each state, whether some episode can be in it with a choice to make."""
    return reached_states(model_of(world))


def can_end(world: Any) -> bool:
    """Whether any episode can terminate."""
    model = model_of(world)
    return bool((model.terminated & possible_outcomes(model)).any())


def possible_outcomes(world: MDP) -> Bools:
    """For each outcome, whether some episode can meet it."""
    return np.repeat(reachable(world), np.diff(world.first[:: world.n_actions]))


def steps_to(world: MDP, outcomes: Bools) -> Floats:
    """From each state, the fewest steps that can bring about one of these outcomes; infinite if none can."""
    seeds = np.zeros(world.n_states, np.bool_)
    seeds[(np.searchsorted(world.first, np.flatnonzero(outcomes), "right") - 1) // world.n_actions] = True
    steps, _ = spread(arrivals(world), seeds, world.legal)
    return np.where(steps < NEVER, steps + 1.0, np.inf)


@remembered
def arrivals(world: MDP) -> Links:
    """For each state, the pairs that can lead to it."""
    pairs, successors = onward(undiscounted(world))
    return linking(successors, pairs, world.n_states)


def avoiding(links: Links, bad: Bools, allowed: Bools) -> Bools:
    """The allowed actions with which one can keep out of the bad states for good."""
    _, steps_to_bad = spread(links, bad, allowed, needed=allowed.sum(axis=1))
    return np.asarray(allowed & (steps_to_bad == NEVER) & ~bad[:, np.newaxis])


def heading_out(dynamics: Dynamics, links: Links, havens: Bools, allowed: Bools) -> tuple[Ints, Bools]:
    """A policy of allowed actions that is sure to end the episode or reach a haven, and the states where it exists."""
    allowed = allowed & ~_standing_still(dynamics) & ~havens[:, np.newaxis]
    while True:
        ends = allowed & (by_state(dynamics, dynamics.ending) > 0)
        steps, steps_by_action = spread(links, havens | any_action(ends), allowed)
        found = steps < NEVER
        safe = avoiding(links, ~found, allowed)
        if np.array_equal(safe[found], allowed[found]):
            break
        allowed = safe
    closer = ends | ((steps_by_action <= steps[:, np.newaxis]) & (steps_by_action < NEVER))
    # Any action that can get closer would do in the end, but one that mostly drifts away could take ages.
    unpaid = dynamics._replace(reward=np.zeros_like(dynamics.reward), gamma=1.0)
    steps_left = action_values(unpaid, np.minimum(steps, dynamics.n_states) + 1.0)
    return np.where(closer, steps_left, np.inf).argmin(axis=1), found


def endless_states(world: MDP, taken: Bools) -> tuple[Bools, Bools]:
    """Where the actions taken can never end the episode, and where they may lead to such a state."""
    dynamics = undiscounted(world)
    links, ends = arrivals(world), taken & (by_state(dynamics, dynamics.ending) > 0)
    stuck = spread(links, any_action(ends), taken)[0] == NEVER
    return stuck, spread(links, stuck, taken)[0] < NEVER


def recurrent_state(dynamics: Dynamics, taken: Bools, among: Bools) -> int:
    """A state to which the actions taken keep returning, without ever leaving `among`."""
    pairs, successors = onward(dynamics)
    used = taken.ravel()[pairs]
    source, target = pairs[used] // dynamics.n_actions, successors[used]
    moves = sparse.csr_array((np.ones(len(source)), (source, target)), (dynamics.n_states,) * 2)
    _, component = sparse.csgraph.connected_components(moves, connection="strong")
    leaky = component[source[component[source] != component[target]]]
    return int((among & ~np.isin(component, leaky)).argmax())


def _standing_still(dynamics: Dynamics) -> Bools:
    """Which actions do nothing but stay. They never help to get out, and slow the search for those that do."""
    pairs, successors = onward(dynamics)
    moves = dynamics.ending > 0
    moves[pairs[successors != pairs // dynamics.n_actions]] = True
    return ~moves.reshape(dynamics.n_states, dynamics.n_actions)
