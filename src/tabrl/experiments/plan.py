"""Turning a request into its settings, each checked before any work is done."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from tabrl import worlds
from tabrl.agents import Algorithm
from tabrl.agents.options import spelled
from tabrl.errors import InputError, unknown
from tabrl.experiments.identity import digest, identity
from tabrl.experiments.request import Entry, Grid, Request
from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.training.api import merged, read_agent, share_options
from tabrl.training.settings import EXPLORATIONS, EXPLORING
from tabrl.training.setup import Setup
from tabrl.training.statistics import ERROR, MEASURES, ONLINE_RETURN, REGRET, SCORE, STEPS_TO_OPTIMAL, Measure
from tabrl.worlds import World
from tabrl.worlds.options import SHARED

RANKINGS = {"return": ONLINE_RETURN, "regret": REGRET, "steps": STEPS_TO_OPTIMAL, "error": ERROR, "score": SCORE}
CHECKPOINTS = 50  # gradings in each run, to find when its policy became optimal
MOST_SETTINGS = 100_000
MOST_RUNS = 100_000_000  # in all


class Place(NamedTuple):
    """A world, with the values that its swept options have."""

    world: World
    parameters: dict[str, Any]

    @property
    def label(self) -> str:
        return labelled(self.world.name, self.parameters)


class Candidate(NamedTuple):
    """An agent, with the values to try and the names of those that tell its settings apart."""

    label: str
    algorithm: Algorithm
    grid: Grid
    swept: list[str]


@dataclass(frozen=True, eq=False)
class Setting:
    """One agent with one value of each option, in one world."""

    place: Place
    agent: str
    parameters: dict[str, Any]  # the values of its swept options
    algorithm: Algorithm
    setup: Setup

    @cached_property
    def label(self) -> str:
        """As `train` and `compare` take it."""
        return labelled(self.agent, self.parameters)

    @cached_property
    def identity(self) -> dict[str, Any]:
        return identity(self.setup)

    @cached_property
    def key(self) -> str:
        return digest(self.identity)


def labelled(name: str, parameters: Mapping[str, Any]) -> str:
    """As in "sarsa:alpha=0.5,epsilon=0.1". The name may already have options."""
    told = ",".join(f"{option}={written(value)}" for option, value in parameters.items())
    return f"{name}{',' if '=' in name else ':'}{told}" if told else name


def written(value: Any, digits: int = 12) -> str:
    """An option's value as it would be typed."""
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def plan(request: Request) -> tuple[list[Setting], Measure]:
    """Every setting, and what they are ranked by."""
    candidates, world_grids = _candidates(request), _world_grids(request)
    counts = (sum(map(_count, grids)) for grids in (world_grids, [each.grid for each in candidates]))
    if (count := math.prod(counts)) > MOST_SETTINGS:
        raise InputError(f"This sweep has {count:,} settings, and the most is {MOST_SETTINGS:,}. Try fewer values.")
    places = [*_places(entry, grid) for entry, grid in zip(request.worlds, world_grids, strict=True)]
    measure = _measure(request.rank_by, candidates, places)

    settings: dict[tuple[str, str], Setting] = {}
    tables: dict[object, Floats] = {}
    for place, candidate in product(places, candidates):
        for options in _combinations(candidate.grid):
            setup = _sharing(tables, _setup(place.world, candidate.algorithm, options, measure))
            parameters = _parameters(candidate, options, setup)
            setting = Setting(place, candidate.label, parameters, candidate.algorithm, setup)
            if settings.setdefault((place.label, setting.label), setting).key != setting.key:
                raise InputError(
                    f"Two different settings would be called {setting.label} on {place.label}. Rename one."
                )
    if (runs := sum(each.setup.settings.runs for each in settings.values())) > MOST_RUNS:
        raise InputError(f"This sweep has {runs:,} runs in all, and the most is {MOST_RUNS:,}. Ask for fewer.")
    return list(settings.values()), measure


def _candidates(request: Request) -> list[Candidate]:
    agents = [read_agent(entry.spec) for entry in request.agents]
    shares = share_options([algorithm for _, algorithm, _ in agents], request.options)
    candidates = []
    for (label, algorithm, fixed), entry, shared in zip(agents, request.agents, shares, strict=True):
        grid = merged(merged(shared, entry.grid), {name: [value] for name, value in fixed.items()})
        several_ways = len(_ways_to_explore(grid)) > 1
        swept = [n for n in grid if len(grid[n]) > 1 or n in entry.grid or (n in EXPLORING and several_ways)]
        candidates.append(Candidate(label, algorithm, grid, swept))
    return candidates


def _world_grids(request: Request) -> list[Grid]:
    """A built-in world gets the options that it has. Any other gets those that no built-in one here has."""
    catalogue = {entry.name: set(entry.options) for entry in worlds.catalogue()}
    known = [catalogue.get(spec) if isinstance(spec, str) else None for spec, _ in request.worlds]
    claimed = set[str]().union(*filter(None, known))
    unclaimed = request.world_options.keys() - claimed
    grids = []
    for entry, own in zip(request.worlds, known, strict=True):
        wanted = unclaimed if own is None else {*own, *SHARED, *(() if None in known else unclaimed)}
        grids.append({name: values for name, values in request.world_options.items() if name in wanted} | entry.grid)
    return grids


def _places(entry: Entry, grid: Grid) -> Iterator[Place]:
    swept = [name for name in grid if len(grid[name]) > 1 or name in entry.grid]
    for values in product(*grid.values()):
        options = dict(zip(grid, values, strict=True))
        shown = {name: options[name] if _is_plain(options[name]) else str(options[name]) for name in swept}
        yield Place(worlds.world(entry.spec, **options), shown)


def _ways_to_explore(grid: Grid) -> list[dict[str, Any]]:
    """They are alternatives: two values of epsilon and two of temperature make four settings, each with one of them."""
    tuned = {way for way, (option, _) in EXPLORATIONS.items() if option in grid}
    ways = [{name: value} for name in grid if name in EXPLORING for value in grid[name]]
    return [way for way in ways if spelled(way.get("exploration")) not in tuned] or [{}]


def _count(grid: Grid) -> int:
    return len(_ways_to_explore(grid)) * math.prod(len(grid[name]) for name in grid.keys() - EXPLORING)


def _combinations(grid: Grid) -> Iterator[dict[str, Any]]:
    others = {name: values for name, values in grid.items() if name not in EXPLORING}
    for *values, way in product(*others.values(), _ways_to_explore(grid)):
        options = dict(zip(others, values, strict=True)) | way
        if options.get("replay") in (0, "0"):
            options.pop("buffer", None)
        yield options


def _setup(world: World, algorithm: Algorithm, options: dict[str, Any], measure: Measure) -> Setup:
    setup = Setup.create(world, algorithm, options)
    if measure is not STEPS_TO_OPTIMAL or setup.settings.grade_every:
        return setup
    return Setup.create(world, algorithm, options | {"grade_every": max(1, setup.settings.budget // CHECKPOINTS)})


def _sharing(seen: dict[object, Floats], setup: Setup) -> Setup:
    """Settings share their equal tables, each of which is as large as the world."""
    tables = {name: seen.setdefault((table.shape, table.tobytes()), table) for name, table in setup.tables.items()}
    return replace(setup, tables=tables)


def _parameters(candidate: Candidate, options: dict[str, Any], setup: Setup) -> dict[str, Any]:
    """The swept options as training read them, so that 0.1 and "0.10" are one setting."""
    settled = vars(setup.settings) | setup.settings.options

    def shown(name: str) -> Any:
        if _is_plain(options[name]):
            return settled[name]
        return f"#{[id(each) for each in candidate.grid[name]].index(id(options[name])) + 1}"  # a table, by position

    return {name: shown(name) for name in candidate.swept if name in options}


def _is_plain(value: Any) -> bool:
    return isinstance(value, str | int | float | None)


def _measure(rank_by: str | None, candidates: Sequence[Candidate], places: Sequence[Place]) -> Measure:
    predicts = candidates[0].algorithm.predicts
    name = ("error" if predicts else "return") if rank_by is None else spelled(rank_by)
    measure = RANKINGS.get(name) or MEASURES.get(name.replace("-", "_"))
    if not measure:
        raise unknown("ranking", rank_by, RANKINGS)
    if predicts != (measure is ERROR):
        kind = "predict values, so rank them by error" if predicts else "learn a policy, so they have no error"
        raise InputError(f"Cannot rank by {name}: these agents {kind}.")
    for world, _ in places:
        if isinstance(world, MDP) and measure is SCORE:
            raise InputError(f"{world.name} has a model, so nothing is sampled. Rank by regret, which is exact.")
        if not isinstance(world, MDP) and measure not in (ONLINE_RETURN, SCORE):
            way_out = "Predictors need a world with one" if predicts else "Rank by return or score"
            raise InputError(f"{world.name} has no model, so there is no {measure.title}. {way_out}.")
    return measure
