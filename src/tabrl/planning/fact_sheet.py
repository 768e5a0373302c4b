"""What there is to know about a world before training on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
lazy from rich.console import Group, RenderableType
lazy from rich.table import Table
lazy from rich.text import Text

from tabrl import views, worlds
from tabrl.model import MDP, Cell
from tabrl.model.arrays import Bools
from tabrl.planning import scoring
from tabrl.planning.dynamics import is_deterministic, sample_of
from tabrl.planning.graph import NO_GOAL, can_end, possible_outcomes, reachable
from tabrl.planning.policies import policy_table
from tabrl.words import many
lazy from tabrl.planning.report import score_in_words

MOST_LISTED = 12


@dataclass(frozen=True, repr=False, kw_only=True)
class Facts:
    """What needs a model is None without one. A figure that would take long to work out is NaN."""

    world: Any = field(compare=False)
    name: str
    n_states: int
    n_actions: int
    numbering: str  # how states get their numbers
    actions: list[str]  # in order
    gamma: float
    time_limit: int | None
    episode_cap: int
    notes: list[str]
    reachable_states: int | None = None
    starts: list[int] | None = None
    rewards: str | None = None
    deterministic: bool | None = None
    slip: float | None = None  # on a grid, the chance that a move goes another way
    can_end: bool | None = None
    best_score: float | None = None
    random_reward_chance: float | None = None  # that any step in an episode of random actions pays more than 0
    random_end_chance: float | None = None  # that it ends before the cap, other than at a hazard

    def to_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "world"}

    def __rich__(self) -> RenderableType:
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", no_wrap=True)
        for topic, words in self._lines():
            table.add_row(topic, Text(words))
        parts: list[RenderableType] = [
            Text(f"{self.name}: {many(self.n_states, 'state')}, {many(self.n_actions, 'action')}", "bold")
        ]
        if self.world.layout:
            parts += ["", views.to_text(views.picture(self.world))]
        return Group(*parts, "", table, *map(Text, [""] * bool(self.notes) + self.notes))

    def __repr__(self) -> str:
        return views.plain_text(self)

    def _lines(self) -> Iterator[tuple[str, str]]:
        world = self.world
        yield "states", self.numbering
        if self.starts:
            few = [_numbered(state, world.state_name(state)) for state in self.starts[:4]]
            start = "; ".join(few) if len(few) == len(self.starts) else f"one of {len(self.starts):,} states"
            yield "start", f"{start}; from there an agent can act in {self.reachable_states:,} of the states"
        actions = [_numbered(*pair) for pair in enumerate(self.actions)]
        yield "actions", ", ".join(actions if len(actions) <= MOST_LISTED else [*actions[:4], "...", actions[-1]])
        yield "gamma", f"{self.gamma:g}, unless you give another"
        limit = f"none; episodes are cut at {self.episode_cap:,} steps"
        yield "time limit", many(self.time_limit, "step") if self.time_limit else limit
        if self.rewards is None or self.best_score is None:
            yield "model", "none, so rewards and the best score are not known"
            return
        yield "rewards", self.rewards
        if self.slip:
            yield "slip", f"{_percent(self.slip)} of moves go another way"
        else:
            yield (
                "slip" if world.layout else "chance",
                "none" if self.deterministic else "some actions have several outcomes",
            )
        yield "best score", score_in_words(world, self.best_score)
        chances = {"have a step that pays more than 0": self.random_reward_chance}
        if self.can_end:
            chances["finish"] = self.random_end_chance
        shares = (
            f"{_percent(chance)} of episodes {event}"
            for event, chance in chances.items()
            if chance is not None and not math.isnan(chance)
        )
        yield "random policy", "; ".join(shares) or "left out, as it takes long to work out"


def facts(world: Any) -> Facts:
    """The fact sheet of anything that `tabrl.world` accepts."""
    found = worlds.world(world)
    known = Facts(
        world=found,
        name=found.name,
        n_states=found.n_states,
        n_actions=found.n_actions,
        numbering=_numbering(found),
        actions=[found.action_name(action) for action in range(found.n_actions)],
        gamma=found.gamma,
        time_limit=found.time_limit,
        episode_cap=found.episode_cap,
        notes=list(found.notes),
    )
    return _with_model(known, found) if isinstance(found, MDP) else known


def _with_model(known: Facts, world: MDP) -> Facts:
    possible, ends = possible_outcomes(world), can_end(world)
    hazard = np.zeros_like(possible) if world.hazard is None else world.hazard
    paying, finishing = possible & (world.reward > 0), possible & world.terminated & ~hazard
    paid = _random_chance(world, paying)
    return replace(
        known,
        reachable_states=int(reachable(world).sum()),
        starts=np.flatnonzero(world.start).tolist(),
        rewards=_rewards(world, possible, hazard),
        deterministic=is_deterministic(world),
        slip=_slip(world),
        can_end=ends,
        best_score=scoring.best_score(world, scoring.BEST_SCORE_EFFORT),
        random_reward_chance=paid,
        random_end_chance=paid if np.array_equal(paying, finishing) else _random_chance(world, finishing),
        notes=known.notes if ends else [*known.notes, NO_GOAL if world.episodic else "Episodes never end."],
    )


def _numbering(world: Any) -> str:
    if world.layout:
        return f"row x {world.layout.columns} + column, counting from 0 at the top left"
    if len(world.state_shape) > 1:
        return f"observations of shape {world.state_shape}, numbered with the last part counting fastest"
    last = world.n_states - 1
    if world.state_name(last) == str(last):
        return f"numbered from 0 to {last:,}"
    return f"numbered from {_numbered(0, world.state_name(0))} to {_numbered(last, world.state_name(last))}"


def _rewards(world: MDP, possible: Bools, hazard: Bools) -> str:
    kinds = {
        "a step": ~world.terminated & ~hazard,
        "at a hazard": ~world.terminated & hazard,
        "at a hazard that ends the episode": world.terminated & hazard,
        "on finishing": world.terminated & ~hazard,
    }
    parts = []
    for when, outcomes in kinds.items():
        paid = np.unique(world.reward[outcomes & possible])
        joint, shown = (" or ", paid) if len(paid) <= 4 else (" to ", paid[[0, -1]])
        if len(paid):
            parts.append(joint.join(f"{reward:+.4g}" if reward else "0" for reward in shown) + f" {when}")
    if world.noise is not None and world.noise.any():
        parts.append(f"with Gaussian noise of standard deviation up to {world.noise.max():g}")
    return "; ".join(parts)


def _slip(world: MDP) -> float | None:
    """Judged by moves across plain floor, out of the wind."""
    if (layout := world.layout) is None:
        return None
    plain = (layout.cells == Cell.FLOOR) & (np.array(layout.wind or 0) == 0)
    states, misses = np.flatnonzero(plain), []
    for state in states[sample_of(len(states))[:100]].tolist():
        for action, move in enumerate(layout.moves):
            row, column = np.add(layout.position(state), move)
            if any(move) and 0 <= row < layout.rows and 0 <= column < layout.columns and plain[row, column]:
                outcomes = world.outcomes(state, action)
                misses.append(sum(chance for chance, to, _, _ in outcomes if to != row * layout.columns + column))
    return float(np.median(misses)) if misses and not is_deterministic(world) else 0.0


def _random_chance(world: MDP, wanted: Bools) -> float:
    """The chance that an episode of random actions meets a wanted outcome: the score if those paid 1 and ended it."""
    if not wanted.any():
        return 0.0
    quest = replace(world, reward=wanted.astype(float), terminated=world.terminated | wanted, noise=None)
    chance = scoring.score(quest, policy_table(quest, "random"), scoring.SCORE_EFFORT)
    return min(chance, 1.0)


def _numbered(number: int, name: str) -> str:
    return str(number) if name == str(number) else f"{number} = {name}"


def _percent(chance: float) -> str:
    return f"{100 * chance:.3g}%"
