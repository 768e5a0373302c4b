"""All that one page has chosen and done."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from threading import Event
from typing import Any

from tabrl import worlds
from tabrl.lab.state import offered
from tabrl.lab.state.choices import COMMON_OPTIONS, Choices
from tabrl.lab.state.limits import MOST_COUNTS, MOST_OWN_OPTION, check_grid, check_limit, check_world
from tabrl.lab.state.run import Run
from tabrl.lab.state.truth import Truth
from tabrl.model import MDP
from tabrl.planning import Solution, solve
from tabrl.training import Settings
from tabrl.training.settings import settings_for
from tabrl.worlds import Grid


class Session:
    """A change that is refused raises InputError, and leaves everything as it was."""

    choices: Choices
    world: MDP
    settings: dict[str, Settings]  # by agent, with the defaults filled in
    best: Solution

    def __init__(self, choices: Choices, closed: Event | None = None) -> None:
        self.own_grid: Grid | None = None  # the latest that was painted or loaded, kept while others are visited
        self._closed = closed
        self._run: Run | None = None
        self._run_choices = choices
        self._truth: Truth | None = None
        self._adopt(choices, _load(choices))

    def choose(self, **changes: Any) -> None:
        old, new = self.choices, replace(self.choices, **changes)
        same_world = (old.world, old.sets, old.grid) == (new.world, new.sets, new.grid)
        self._adopt(new, self.world if same_world else _load(new))

    def choose_world(self, world: str | Grid | None) -> None:
        """Start afresh in another world, at its own discount."""
        name, grid = (world, None) if isinstance(world, str) else (Choices.world, world)
        options = {option: value for option, value in self.choices.options.items() if option != "gamma"}
        self.choose(world=name, sets={}, grid=grid, options=options, layer=None)
        self.restart()

    def set_option(self, name: str, value: object) -> None:
        """An empty value brings back the default."""
        self.choose(options=_with(self.choices.options, name, value))

    def set_world_option(self, name: str, value: object) -> None:
        self.choose(sets=_with(self.choices.sets, name, value))
        self.restart()

    def world_options(self) -> dict[str, Any]:
        """The world's own, with their values. Paint has controls of its own, and a painted grid has no options."""
        choices = self.choices
        given = offered.checked_world_options(choices.world, choices.sets)
        return {} if choices.grid or choices.tab == "paint" else offered.world_options(choices.world) | given

    def options(self) -> dict[str, Any]:
        """Those that matter in the open tab, with their values; where agents differ, the first one's."""
        tab = self.choices.tab
        if tab == "plan":
            return {"gamma": self.best.gamma}
        used = [self.settings[agent] for agent in (self.choices.agents if tab == "compare" else [self.choices.agent])]
        values: dict[str, Any] = {}
        for name in COMMON_OPTIONS:
            given = [value for settings in used if (value := getattr(settings, name)) is not None]
            if given and (name != "runs" or tab == "compare"):
                values[name] = given[0]
        return values | {name: value for settings in reversed(used) for name, value in settings.options.items()}

    def restart(self) -> None:
        self._run = self._truth = None

    @property
    def run(self) -> Run:
        """The run that is stepped through, brought up to date with the choices."""
        run, old, new = self._run, self._run_choices, self.choices
        if run is None or old.agent != new.agent:
            run = self._new_run()
        elif old.options_for(old.agent) | {"runs": 1} != new.options_for(new.agent) | {"runs": 1}:
            episodes, run = run.stepper.episodes, self._new_run()
            run.skip(episodes)  # so that the change shows its effect at once
        elif run.world is not self.world:
            run = self._in_new_world(run)
        if run is not self._run:
            self._truth = None
        self._run, self._run_choices = run, new
        return run

    @property
    def altered(self) -> bool:
        return self._run is not None and self._run.altered

    @property
    def truth(self) -> Truth:
        run = self.run
        if self._truth is None or self._truth.world is not self.world:
            self._truth = Truth(self.best, run.stepper.snapshot())
        return self._truth

    def _adopt(self, choices: Choices, world: MDP) -> None:
        settings = {agent: _settings(world, agent, choices) for agent in (choices.agent, *choices.agents)}
        gamma, best = settings[choices.agent].gamma, getattr(self, "best", None)
        if best is None or best.world is not world or best.gamma != gamma:
            best = solve(world, gamma)
        self.choices, self.world, self.settings, self.best = choices, world, settings, best
        self.own_grid = choices.grid or self.own_grid

    def _new_run(self, **options: Any) -> Run:
        agent = self.choices.agent
        return Run(self.world, agent, self.choices.options_for(agent) | options, self._closed)

    def _in_new_world(self, run: Run) -> Run:
        """The agent keeps what it has learned."""
        assert run.world.layout and self.world.layout
        if not (run.stepper.steps or run.altered):
            return self._new_run()
        # Another size has other states, and a predictor's policy belongs to the world that it was made for.
        if run.algorithm.predicts or run.world.layout.cells.shape != self.world.layout.cells.shape:
            return self._new_run(initial=run.table_for(self.world))
        run.take_over(self.world)
        return run


def opening(world: str, options: Mapping[str, Any], agents: Sequence[str]) -> Choices:
    """Offer what the command line names, and check it. One agent alone is compared with the usual one of its kind."""
    if world.lower().endswith(".py") or world in offered.agents().keys() - offered.world_names():  # no world was named
        world, agents = Choices.world, [world, *agents]
    choices = Choices(world=offered.add_world(world, options))
    if names := list(map(offered.add_agent, agents)):
        usual = "td-0" if offered.agent_named(names[0]).predicts else Choices.agent
        compared = names if len(names) > 1 or names == [usual] else [*names, usual]
        choices = replace(choices, agent=names[0], agents=tuple(compared))
    _load(choices)
    return choices


def _load(choices: Choices) -> MDP:
    if choices.grid:
        check_grid(choices.grid)
    world = worlds.model_of(choices.grid) if choices.grid else offered.world_named(choices.world, choices.sets)
    check_world(world)
    return world


def _settings(world: MDP, agent: str, choices: Choices) -> Settings:
    algorithm = offered.agent_named(agent)
    settings = settings_for(world, algorithm, choices.options_for(agent))
    for name, most in MOST_COUNTS.items():
        check_limit(name, getattr(settings, name), most)
    for name, value in settings.options.items():
        if algorithm.built_in and not isinstance(value, str):
            check_limit(name, value, MOST_OWN_OPTION)
    return settings


def _with(options: Mapping[str, str], name: str, value: object) -> dict[str, str]:
    changed = {**options, name: "" if value is None else str(value).strip()}
    return {option: text for option, text in changed.items() if text}
