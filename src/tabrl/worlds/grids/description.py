"""A grid world as a plain value: a map, a legend and a few rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tabrl.errors import InputError, unknown
from tabrl.model import Cell
from tabrl.model.checks import brief, discount, flag, number, time_limit, whole
from tabrl.model.limits import check_size
from tabrl.words import listed

KINDS = {cell.name.lower(): cell for cell in Cell}
MOVES = {
    "up": (-1, 0),
    "down": (1, 0),
    "left": (0, -1),
    "right": (0, 1),
    "up-left": (-1, -1),
    "up-right": (-1, 1),
    "down-left": (1, -1),
    "down-right": (1, 1),
    "stay": (0, 0),
}
FOUR_MOVES, EIGHT_MOVES = tuple(MOVES)[:4], tuple(MOVES)[:8]


@dataclass(frozen=True)
class Tile:
    """What a letter of the map means. Goals and holes end the episode; a cliff sends the agent back to the start."""

    kind: str = "floor"  # floor, wall, cliff, hole, obstacle or goal
    reward: float | None = None  # paid for a step onto it, in place of the step reward
    start: bool = False
    ends: bool = False  # a step onto it ends the episode, whatever its kind
    teleport: str | None = None  # a step onto it lands on the cell with this letter
    jump: str | None = None  # every move from it lands on the cell with this letter, and that move pays the reward
    can_leave: bool = False  # an agent placed on this wall or end can still move

    def __post_init__(self) -> None:
        if not isinstance(self.kind, str) or self.kind not in KINDS:
            raise unknown("kind of cell", self.kind, KINDS)
        if self.reward is not None:
            vars(self)["reward"] = number("reward", self.reward)
        vars(self).update({name: flag(name, getattr(self, name)) for name in ("start", "ends", "can_leave")})
        if not all(isinstance(letter, str | None) for letter in (self.teleport, self.jump)):
            raise InputError("A teleport or jump must be the letter of the cell that it leads to.")
        if self.start and (self.terminal or self.kind in ("wall", "cliff")):
            raise InputError("A start cannot also be a wall, a cliff or an end.")
        if (self.teleport or self.jump) and (self.terminal or self.kind in ("wall", "cliff")):
            raise InputError("A teleport or jump cannot also be a wall, a cliff or an end.")
        if self.teleport and self.jump:
            raise InputError("A cell can have a teleport or a jump, but not both.")

    @property
    def terminal(self) -> bool:
        return self.ends or self.kind in ("goal", "hole")


LEGEND = {
    ".": Tile(),
    "S": Tile(start=True),
    "G": Tile("goal"),
    "#": Tile("wall"),
    "F": Tile(),
    "H": Tile("hole", reward=-100),
    "C": Tile("cliff", reward=-100),
}


@dataclass(frozen=True, kw_only=True)
class Grid:
    """A grid world. Edit it with `dataclasses.replace`; `tabrl.world(grid)` makes its model."""

    rows: tuple[str, ...]  # one letter for each cell
    legend: Mapping[str, Tile] = field(default_factory=LEGEND.copy)
    moves: tuple[str, ...] = FOUR_MOVES  # the actions, in order
    step_reward: float = -1
    bump_reward: float | None = None  # paid in place of any other when a wall or an edge stops the move
    slip: float = 0  # the chance of moving at right angles instead, half of it to each side
    wind: tuple[int, ...] = ()  # for each column, how many cells it blows upward an agent that leaves it
    gust: float = 0  # the chance that a wind is one stronger or weaker, half of it each way
    name: str = "grid"
    gamma: float = 0.99
    time_limit: int | None = None

    def __post_init__(self) -> None:
        for name, example in (("rows", '["S.", ".G"]'), ("moves", '["left", "right"]'), ("wind", "[0, 1, 0]")):
            if not isinstance(given := getattr(self, name), list | tuple):
                raise InputError(f"{name} must be a list, such as {example}, not {brief(given)}.")
        vars(self).update(
            name=str(self.name),
            rows=tuple(self.rows),
            legend=dict(self.legend),
            moves=tuple(self.moves),
            step_reward=number("step_reward", self.step_reward),
            bump_reward=None if self.bump_reward is None else number("bump_reward", self.bump_reward),
            slip=number("slip", self.slip, 0, 1),
            wind=tuple(whole("wind", strength, -1000, 1000) for strength in self.wind),
            gust=number("gust", self.gust, 0, 1),
            gamma=discount(self.gamma),
            time_limit=time_limit(self.time_limit),
        )
        self._check_rules()
        self._check_map()

    def _check_rules(self) -> None:
        for move in self.moves or ("",):
            if not isinstance(move, str) or move not in MOVES:
                raise unknown("move", move, MOVES)
        for letter, tile in self.legend.items():
            if not isinstance(letter, str) or len(letter) != 1 or letter.isspace() or not isinstance(tile, Tile):
                raise InputError(f"{self.name}: the legend's {brief(letter)} must be one character, and name a tile.")

    def _check_map(self) -> None:
        if not self.rows or not all(isinstance(row, str) for row in self.rows):
            raise InputError(f"{self.name}: the map must be one or more rows of letters.")
        width = len(self.rows[0])
        check_size(self.name, len(self.rows) * width, len(self.moves))
        check_rows({f"{self.name}, row {index}": row for index, row in enumerate(self.rows)}, self.legend)
        if len(self.wind) not in (0, width):
            raise InputError(
                f"{self.name}: wind has {len(self.wind)} numbers. It needs one for each of {width} columns."
            )
        letters = "".join(self.rows)
        for letter, tile in self.legend.items():
            if (target := tile.teleport or tile.jump) and letter in letters:
                if target not in self.legend or letters.count(target) != 1:
                    raise InputError(
                        f'{self.name}: "{letter}" leads to "{target}", which must be on the map just once.'
                    )
                if self.legend[target].kind in ("wall", "cliff"):
                    raise InputError(f'{self.name}: "{letter}" leads to "{target}", which cannot be a wall or cliff.')


def check_rows(rows: Mapping[str, str], legend: Mapping[str, Tile]) -> None:
    """Refuse unknown letters, ragged rows and a map with no start. Each row's key says where it came from."""
    width = len(next(iter(rows.values())))
    known_removed = dict.fromkeys(map(ord, legend))
    for where, row in rows.items():
        if strangers := row.translate(known_removed):
            known = listed(letter if letter.isalnum() else f'"{letter}"' for letter in legend) or "no cells"
            raise InputError(f'{where}: unknown cell "{strangers[0]}". This world knows {known}.')
        if len(row) != width:
            raise InputError(f"{where}: this row has {len(row)} cells, and the first has {width}. Make them equal.")
    starts = [letter for letter, tile in legend.items() if tile.start]
    if not any(letter in row for row in rows.values() for letter in starts):
        marks = listed(starts, "or") or "a tile with start = true"
        raise InputError(f"{where}: the map ends without a start. Mark one with {marks}.")
