"""The set-up of a page, which its address holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from tabrl.errors import InputError
from tabrl.lab.state import files, offered
from tabrl.lab.state.limits import MOST_AGENTS
from tabrl.lab.state.offered import agent_named, one_of
from tabrl.training.settings import options_of
from tabrl.worlds import Grid

TABS = ("step", "compare", "paint", "plan")
LAYERS = ("q", "values", "policy", "visits", "traces", "error", "table")
METHODS = ("value-iteration", "policy-iteration")
COMMON_OPTIONS = ("alpha", "gamma", "epsilon", "episodes", "runs", "seed", "initial", "policy")
WORDS = ("tab", "world", "agent", "layer", "method")
SET = "set."  # before a world's own option, in an address


@dataclass(frozen=True)
class Choices:
    """Names are checked here. Values stay text until the API reads them, and hold only what was set."""

    tab: str = "step"
    world: str = "cliff"
    sets: Mapping[str, str] = frozendict()  # the world's own options
    grid: Grid | None = None  # painted or loaded; it takes the world's place
    agent: str = "q-learning"  # the one stepped through
    agents: tuple[str, ...] = ("q-learning", "sarsa")  # those compared
    options: Mapping[str, str] = frozendict()
    layer: str | None = None  # None for the first that suits the world
    method: str = METHODS[0]

    def __post_init__(self) -> None:
        one_of("tab", self.tab, TABS)
        one_of("world", self.world, offered.world_names())
        one_of("layer", self.layer or LAYERS[0], LAYERS)
        one_of("method", self.method, METHODS)
        for name in (self.agent, *self.agents):
            agent_named(name)
        if not 1 <= len(self.agents) <= MOST_AGENTS:
            raise InputError(f"Compare from 1 to {MOST_AGENTS} agents, not {len(self.agents)}.")
        own = sorted({*algorithm.parameters for algorithm in offered.agents().values()})
        for name in self.options:
            one_of("option", name, [*COMMON_OPTIONS, *own])

    def options_for(self, *agents: str) -> dict[str, Any]:
        """The options that mean something to any of these agents."""
        taken = set().union(*(options_of(agent_named(agent)) for agent in agents))
        return {name: value for name, value in self.options.items() if name in taken}

    def to_query(self) -> str:
        """Only what differs from the defaults."""
        usual = Choices()
        query = {name: getattr(self, name) for name in WORDS if getattr(self, name) != getattr(usual, name)}
        if self.agents != usual.agents:
            query["agents"] = ",".join(self.agents)
        query |= {**self.options, **{SET + name: value for name, value in self.sets.items()}}
        if self.grid:
            query["grid"] = files.packed(self.grid)
        return urlencode(query, safe=",:/")

    @classmethod
    def from_query(cls, query: Mapping[str, str]) -> Choices:
        left = dict(query)
        given: dict[str, Any] = {name: left.pop(name) for name in WORDS if name in left}
        if "agents" in left:
            given["agents"] = tuple(left.pop("agents").split(","))
        if "grid" in left:
            given["grid"] = files.unpacked(left.pop("grid"))
        sets = {name.removeprefix(SET): left.pop(name) for name in list(left) if name.startswith(SET)}
        return cls(**given, sets=sets, options=left)
