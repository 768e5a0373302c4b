"""Which state or action a key stands for: 12, "12", (3, 0), "(14, 10, False)", "left" and the like."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.checks import brief
from tabrl.model.observations import counting_encoder

NUMPY_SPELLING = re.compile(r"np\.\w+\(|np\.(?=True|False)|(?<=True)_|(?<=False)_")
PART = re.compile(r"[^\s,()\[\]'\"][^,()\[\]'\"]*")
TRUTHS = {"false": 0, "true": 1}
NUMBERED_STATE = re.compile(r"(?:s|state|状态)?[ _]?(\d+(?:_\d+)*)", re.I)  # as in "State 3" and "3_0"
DECORATION = re.compile(r"^(q|action|a(?=[\W_]*\d)|动作)[\W_]*|[\W_]+$")  # of an action, as in "Q(left)" and "a0"
DIRECTIONS = dict(zip("↑↓←→上下左右", ["up", "down", "left", "right"] * 2, strict=True))


class Keys:
    def __init__(self, world: MDP) -> None:
        self.world = world
        self.axes = state_axes(world)
        self.encode = counting_encoder(world.name, self.axes)

    @cached_property
    def named_states(self) -> dict[tuple[Any, ...], int]:
        return {tuple(_parts(name)): state for state, name in enumerate(self.world.state_names)}

    def state(self, key: Any) -> int:
        return self._state(self._split(key), key)

    def is_state(self, key: Any) -> bool:
        try:
            self.state(key)
        except InputError:
            return False
        return True

    def action(self, key: Any) -> int:
        action = action_called(key, self.world)
        if action is None:
            raise InputError(f"{brief(key)} is not an action of {self.world.name}, which has {actions_of(self.world)}.")
        return action

    def pair(self, key: Any) -> tuple[int, int]:
        parts = self._split(key)
        if len(parts) < 2:
            raise InputError(
                f"The key {brief(key)} has one number. A Q table needs a row of values for each state, "
                "or (state, action) keys."
            )
        return self._state(parts[:-1], key), self.action(parts[-1])

    def _split(self, key: Any) -> tuple[Any, ...]:
        numbered = NUMBERED_STATE.fullmatch(key) if isinstance(key, str) else None
        if numbered and not self.world.state_names:
            return tuple(map(_scalar, numbered[1].split("_")))
        return tuple(_parts(key))

    def _state(self, parts: tuple[Any, ...], key: Any) -> int:
        if len(parts) == 1 and isinstance(parts[0], int) and 0 <= parts[0] < self.world.n_states:
            return parts[0]
        if parts in self.named_states:
            return self.named_states[parts]
        try:
            return self.encode(parts)
        except InputError:
            split = f", or as tuples within {self.axes}" if len(self.axes) > 1 else ""
            raise InputError(
                f"{brief(key)} is not a state of {self.world.name}, whose states are numbered from 0 to "
                f"{self.world.n_states - 1:,}{split}. Check the world."
            ) from None


def state_axes(world: MDP) -> tuple[int, ...]:
    """How a state splits into several numbers, such as a row and a column."""
    return world.layout.cells.shape if world.layout else world.state_shape


def action_called(key: Any, world: MDP) -> int | None:
    """The action with this name, initial, arrow or number."""
    names, text = [name.lower() for name in world.action_names], str(key).strip().lower()
    bare = DIRECTIONS.get(text) or DECORATION.sub("", text)
    if isinstance(key, str):
        for name in (text, bare):
            if name in names:
                return names.index(name)
        initials = [name[:1] for name in names]
        if bare.isalpha() and initials.count(bare) == 1:
            return initials.index(bare)
    number = _scalar(bare)
    return number if isinstance(number, int) and 0 <= number < world.n_actions else None


def actions_of(world: MDP) -> str:
    names = world.action_names
    return ", ".join(names) if 0 < len(names) <= 10 else f"actions 0 to {world.n_actions - 1}"


def _parts(key: Any) -> Iterator[int | str]:
    """The numbers and words in a key, however it is nested or written."""
    if isinstance(key, tuple):
        for part in key:
            yield from _parts(part)
    elif isinstance(key, int | np.integer | np.bool_):
        yield int(key)
    else:
        yield from map(_scalar, PART.findall(NUMPY_SPELLING.sub("", str(key))))


def _scalar(text: str) -> int | str:
    word = text.strip()
    if re.fullmatch(r"-?\d{1,18}(\.0*)?", word):
        return int(word.partition(".")[0])
    return TRUTHS.get(word.lower(), word)
