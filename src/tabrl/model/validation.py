"""The checks that let compiled code trust a model. They also put each field in its one standard form."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabrl.errors import InputError
from tabrl.model.arrays import Bools, Floats, hand_over, is_handed_over, offsets
from tabrl.model.checks import brief, discount, time_limit, whole
from tabrl.model.layout import Layout
from tabrl.model.limits import MAX_REWARD, check_size
lazy from tabrl.model.mdp import MDP

OUTCOME_TYPES = {
    "probability": np.float64,
    "next_state": np.int32,
    "reward": np.float64,
    "terminated": np.bool_,
    "noise": np.float64,
    "hazard": np.bool_,
}
ARRAY_TYPES = {"first": np.int64, "start": np.float64, **OUTCOME_TYPES}
OPTIONAL = ("noise", "hazard")

ROUNDING = 2e-4  # thirds typed as 0.3333 pass
EXACT = 1e-14  # sums this near to 1 are left alone, so that checking a model twice changes no bit


def validate(world: MDP) -> None:
    given = {name: getattr(world, name) for name in ARRAY_TYPES}
    for name, value in given.items():
        if value is not None or name not in OPTIONAL:
            _set(world, name, _vector(world, name, value))
    _check_shapes(world)
    validate_details(world)
    _check_outcomes(world)
    _drop_impossible(world)
    _normalise_outcomes(world)
    _normalise_start(world)
    for name, dtype in ARRAY_TYPES.items():
        if (array := getattr(world, name)) is not None:
            keep = is_handed_over(array)
            _set(world, name, hand_over(np.array(array, dtype, order="C", copy=None if keep else True)))
    _check_dead_ends(world)


def validate_details(world: MDP) -> None:
    """Check everything but the arrays."""
    _set(world, "name", str(world.name))
    _set(world, "gamma", discount(world.gamma))
    _set(world, "time_limit", time_limit(world.time_limit))
    _set(world, "notes", tuple(map(str, world.notes)))
    for field, count in (("state_names", world.n_states), ("action_names", world.n_actions)):
        if not isinstance(given := getattr(world, field), Iterable):
            raise InputError(f"{world.name}: {field} must be a list of names, not {brief(given)}. Or leave it out.")
        names = tuple(map(str, given))
        if len(names) not in (0, count):
            raise InputError(f"{world.name}: {field} has {len(names):,} names, and needs {count:,}.")
        _set(world, field, names)
    shape = tuple(whole("Each size in state_shape", size, 1) for size in world.state_shape) or (world.n_states,)
    if math.prod(shape) != world.n_states:
        raise InputError(f"{world.name}: state_shape {shape} must hold exactly {world.n_states:,} states.")
    _set(world, "state_shape", shape)
    _set(world, "axis_names", tuple(map(str, world.axis_names)))
    if len(world.axis_names) not in (0, len(shape)):
        raise InputError(f"{world.name}: axis_names needs one name for each axis of {shape}.")
    state = partial(whole, "Each state in look_alikes", least=0, most=world.n_states - 1)
    _set(world, "look_alikes", tuple((state(hidden), state(shown)) for hidden, shown in world.look_alikes))
    if not isinstance(world.layout, Layout | None):
        raise InputError(f"{world.name}: layout must be a grid's Layout. For the order of P's axes, use axes=.")
    if (layout := world.layout) and (layout.cells.size, len(layout.moves)) != (world.n_states, world.n_actions):
        raise InputError(
            f"{world.name}: the layout has {layout.cells.size:,} cells and {len(layout.moves)} moves. "
            f"It needs a cell for each of {world.n_states:,} states and a move for each of {world.n_actions} actions."
        )


def _place(world: MDP, pair: int) -> str:
    state, action = divmod(int(pair), world.n_actions)
    return f"{world.name}, state {world.state_name(state)}, action {world.action_name(action)}"


def _set(world: MDP, field: str, value: Any) -> None:
    object.__setattr__(world, field, value)


def _vector(world: MDP, name: str, value: Any) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.ndim != 1 or array.dtype.kind not in "biuf":
        raise InputError(f"{world.name}: {name} must be a flat list of numbers, not {brief(value)}.")
    return array


def _check_shapes(world: MDP) -> None:
    _set(world, "n_actions", whole(f"{world.name}: the number of actions", world.n_actions, 1))
    first, count = world.first, len(world.probability)
    check_size(world.name, world.n_states, world.n_actions, count)
    if len(first) != world.n_states * world.n_actions + 1:
        raise InputError(f"{world.name}: first needs an entry for each state and action, and one more.")
    if first.dtype.kind not in "iu" or first[0] != 0 or first[-1] != count or (first[1:] < first[:-1]).any():
        raise InputError(f"{world.name}: first must be whole numbers that rise from 0 to {count:,}.")
    if count == 0:
        raise InputError(f"{world.name} has no transitions. Give some action an outcome.")
    _set(world, "first", first.astype(np.int64, copy=False))
    for name in OUTCOME_TYPES:
        if (array := getattr(world, name)) is not None and len(array) != count:
            raise InputError(f"{world.name}: {name} has {len(array):,} entries, and needs {count:,}.")


def _check_outcomes(world: MDP) -> None:
    last = world.n_states - 1
    rules = {
        "probability": (0, 1 + ROUNDING, "a number from 0 to 1"),
        "next_state": (0, last, f"a whole number from 0 to {last:,}"),
        "reward": (-MAX_REWARD, MAX_REWARD, f"a finite number within ±{MAX_REWARD:g}"),
        "terminated": (0, 1, "True or False"),
        "noise": (0, MAX_REWARD, "a finite number of at least 0"),
        "hazard": (0, 1, "True or False"),
    }
    for name, (least, most, wanted) in rules.items():
        if (values := getattr(world, name)) is None:
            continue
        must_be_whole = values.dtype.kind == "f" and OUTCOME_TYPES[name] is not np.float64
        if must_be_whole or not least <= float(values.min()) <= float(values.max()) <= most:
            values = values.astype(np.float64, copy=False)
            sound = (values >= least) & (values <= most) & ((values == np.floor(values)) | (not must_be_whole))
            if not sound.all():
                where = _place_of(world, ~sound)
                raise InputError(f"{where}: {name} is {values[sound.argmin()]:.10g}. It must be {wanted}.")


def _place_of(world: MDP, faulty: Bools) -> str:
    return _place(world, int(np.searchsorted(world.first, faulty.argmax(), side="right")) - 1)


def _drop_impossible(world: MDP) -> None:
    if world.probability.min() > 0:
        return
    possible = world.probability > 0
    first = offsets(possible)[world.first]
    emptied = (np.diff(first) == 0) & (np.diff(world.first) > 0)
    if emptied.any():
        raise _wrong_sum(world, int(emptied.argmax()), 0)
    _set(world, "first", hand_over(first))
    for name in OUTCOME_TYPES:
        if (array := getattr(world, name)) is not None:
            _set(world, name, hand_over(array[possible]))


def _normalise_outcomes(world: MDP) -> None:
    legal = world.first[1:] > world.first[:-1]
    starts = world.first[:-1] if legal.all() else world.first[:-1][legal]
    sums = np.add.reduceat(world.probability, starts, dtype=np.float64)
    if max(sums.max() - 1, 1 - sums.min()) <= EXACT:
        return
    if (wrong := np.abs(sums - 1) > ROUNDING).any():
        raise _wrong_sum(world, np.flatnonzero(legal)[wrong.argmax()], sums[wrong.argmax()])
    _set(world, "probability", hand_over(world.probability / np.repeat(sums, np.diff(world.first)[legal])))


def _wrong_sum(world: MDP, pair: int, total: float) -> InputError:
    return InputError(f"{_place(world, pair)}: the probabilities add up to {total:.6g}. They must add up to 1.")


def _normalise_start(world: MDP) -> None:
    start: Floats = world.start.astype(np.float64, copy=False)
    if not (sound := (start >= 0) & (start <= 1 + ROUNDING)).all():
        state = int(sound.argmin())
        raise InputError(
            f"{world.name}: the chance of starting in state {world.state_name(state)} is {start[state]:g}. "
            "start is one state, or a probability for each state."
        )
    if abs((total := start.sum()) - 1) > ROUNDING:
        raise InputError(f"{world.name}: the start probabilities add up to {total:.6g}. They must add up to 1.")
    if abs(total - 1) > EXACT:
        _set(world, "start", start / total)


def _check_dead_ends(world: MDP) -> None:
    stuck = np.diff(world.first[:: world.n_actions]) == 0
    if not stuck.any():
        return
    if (starts := stuck & (world.start > 0)).any():
        state = world.state_name(int(starts.argmax()))
        raise InputError(f"{world.name}: episodes start in state {state}, which has no actions. Start elsewhere.")
    if (entering := stuck[world.next_state] & ~world.terminated).any():
        state = world.state_name(world.next_state[entering.argmax()])
        raise InputError(
            f"{_place_of(world, entering)}: it leads to state {state}, which has no actions. "
            "Give that state an action, or mark the step as terminated."
        )
