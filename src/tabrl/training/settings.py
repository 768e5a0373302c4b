"""The options of training: checked once, with every default filled in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from tabrl.agents import Algorithm, Option
from tabrl.agents.algorithm import Memory
from tabrl.agents.options import spelled
from tabrl.agents.schedules import count_power, settle
from tabrl.errors import InputError, unknown
from tabrl.training.hints import check_single, unknown_option
from tabrl.words import listed
from tabrl.worlds import BlackBox, World

DEFAULT_EPISODES = 1000
DEFAULT_RUNS = 100
MOST_CHECKPOINTS = 100_000

COUNTS = {
    "runs": Option(at_least=1),
    "seed": Option(at_least=0),
    "first_run": Option(at_least=0),
    "episodes": Option(at_least=1),
    "steps": Option(at_least=1),
    "replay": Option(at_least=0, at_most=1_000_000),
    "buffer": Option(at_least=1, at_most=100_000_000),
    "copies": Option(at_least=1, at_most=1024),
    "grade_every": Option(at_least=1),
}
NUMBERS = {"gamma": Option(at_least=0, at_most=1), "ucb": Option(at_least=0), "initial": Option()}
SCHEDULES = {
    "alpha": Option(above=0, at_most=1),
    "epsilon": Option(at_least=0, at_most=1),
    "temperature": Option(above=0),
}
# Each way to explore, with the option that sets it and that option's default.
EXPLORATIONS = {"epsilon-greedy": ("epsilon", 0.1), "softmax": ("temperature", 1.0), "ucb": ("ucb", 2.0)}
EXPLORING = {"exploration", *(option for option, _ in EXPLORATIONS.values())}
READS_ALPHA = {"alpha", "mark", "spread"}  # words that show a rule to take α itself, not through move_toward
TABLES = ("initial", "policy", "behaviour")  # options that may be arrays
COMMON = {*COUNTS, *NUMBERS, *SCHEDULES, *EXPLORING, *TABLES, "changes", "count_visits"}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that decides a result, apart from its world. What an algorithm does not use is None."""

    agent: str
    runs: int
    seed: int = 0
    first_run: int = 0
    episodes: int | None = None
    steps: int | None = None
    gamma: float
    alpha: float | str | None = None
    exploration: str | None = None
    epsilon: float | str | None = None
    temperature: float | str | None = None
    ucb: float | None = None
    initial: float | None = 0.0  # None if a whole table was given
    policy: str | None = None  # in prediction: "random", "optimal", or "given" for a table
    behaviour: str | None = None
    replay: int = 0
    buffer: int = 1000
    copies: int = 1
    grade_every: int | None = None
    count_visits: bool = False
    options: dict[str, bool | int | float | str] = field(default_factory=dict)  # the algorithm's own

    @property
    def unit(self) -> str:
        """What the budget is counted in."""
        return "steps" if self.steps else "episodes"

    @property
    def budget(self) -> int:
        return self.steps or self.episodes or 0

    def extended(self, episodes: int | None, steps: int | None) -> Settings:
        """With a budget that is larger by so much."""
        more, in_other_unit = (steps, episodes) if self.steps else (episodes, steps)
        if in_other_unit is not None:
            raise InputError(f"This result was trained for a number of {self.unit}, so it goes on in {self.unit}.")
        budget = self.budget + (0 if more is None else COUNTS[self.unit].read(self.unit, more, int))
        return replace(self, steps=budget) if self.steps else replace(self, episodes=budget)

    def as_options(self) -> dict[str, Any]:
        """The keywords that make `train` repeat this, leaving out plain defaults. Tables must be given again."""
        values = {option.name: (getattr(self, option.name), option.default) for option in fields(self)[1:-1]}
        told = {name: value for name, (value, default) in values.items() if value not in (default, None, "given")}
        implied = ("exploration", "count_visits")  # neither changes what is learned
        return {name: value for name, value in told.items() if name not in implied} | self.options


def shared_options(several: Iterable[Settings]) -> dict[str, Any]:
    """The options, the seed among them, that have the same value in all these."""
    first, *others = (each.as_options() | {"seed": each.seed} for each in several)
    return {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}


def options_of(algorithm: Algorithm) -> set[str]:
    """The options that mean something to an algorithm."""
    words = algorithm.words()
    unused = EXPLORING if algorithm.predicts else {"policy"}
    if not words & {*READS_ALPHA, "move_toward", "move_value_toward"}:
        unused = unused | {"alpha"}
    if "target_probability" not in words:
        unused = unused | {"behaviour"}
    return COMMON - unused | set(algorithm.parameters)


def settings_for(world: World, algorithm: Algorithm, options: Mapping[str, Any]) -> Settings:
    allowed = options_of(algorithm)
    _check_names(algorithm, options, allowed)
    for name in sorted(options.keys() - TABLES):
        check_single(name, options[name])
    given = {**algorithm.defaults, **options}
    values: dict[str, Any] = {"runs": 1 if isinstance(world, BlackBox) else DEFAULT_RUNS, "gamma": world.gamma}
    values |= {name: option.read(name, given[name], int) for name, option in COUNTS.items() if name in given}
    if "episodes" in values and "steps" in values:
        raise InputError("Give a budget of episodes or of steps, not both.")
    if "steps" not in values:
        values.setdefault("episodes", DEFAULT_EPISODES)

    if "alpha" in allowed:
        given.setdefault("alpha", 0.1)
    if algorithm.predicts:
        values["policy"] = _policy_name("policy", given.get("policy", "random"))
        if "behaviour" in allowed:
            values["behaviour"] = _policy_name("behaviour", given.get("behaviour", "random"))
    else:
        values["exploration"] = _exploration(options, algorithm.defaults)
        option, default = EXPLORATIONS[values["exploration"]]
        given = {option: default} | {name: v for name, v in given.items() if name == option or name not in EXPLORING}
    if hasattr(given.get("initial"), "__len__") and not isinstance(given["initial"], str):
        values["initial"] = None
        del given["initial"]

    values |= {name: option.read(name, given[name], float) for name, option in NUMBERS.items() if name in given}
    for name in SCHEDULES.keys() & given.keys():
        values[name] = settle(name, given[name], SCHEDULES[name], values.get("episodes"), values.get("steps"))
    words = algorithm.words()
    needs_visits = "visits" in words or "ucb" in values or (words & READS_ALPHA and count_power(values.get("alpha")))
    values["count_visits"] = Option().read("count_visits", given.get("count_visits", False), bool) or bool(needs_visits)
    own = {name: taken.settle(name, given.get(name, taken.default)) for name, taken in algorithm.parameters.items()}
    settings = Settings(agent=algorithm.name, options=own, **values)
    _check_sense(world, algorithm, settings, options)
    return settings


def check_saved(settings: Settings) -> Settings:
    """Settings from a file, refused if a value is out of range."""
    values = {name: value for name, value in vars(settings).items() if value is not None}
    checked: dict[str, Any] = {name: COUNTS[name].read(name, values[name], int) for name in COUNTS.keys() & values}
    checked |= {name: NUMBERS[name].read(name, values[name], float) for name in NUMBERS.keys() & values}
    checked |= {name: settle(name, values[name], SCHEDULES[name], 1, None) for name in SCHEDULES.keys() & values}
    return replace(settings, **checked)


def check_copies(world: World, settings: Settings) -> None:
    if isinstance(world, BlackBox) and not world.copyable and settings.runs * settings.copies > 1:
        raise InputError(f"{world.name} cannot be copied, so it allows one run. Register it, and give its id.")


def _check_names(algorithm: Algorithm, options: Mapping[str, Any], allowed: set[str]) -> None:
    for name in sorted(algorithm.parameters.keys() & {*COMMON, "workers", "progress", "stop"}):
        raise InputError(f"{algorithm.place}: {name} is an option of every agent. Rename it, or read it from `agent`.")
    for name in sorted({*options, *algorithm.defaults} - allowed):
        if name not in COMMON:
            raise unknown_option(algorithm.name, name, allowed)
        if name == "alpha":
            reason = "it has no step size"
        elif algorithm.predicts:
            reason = "it follows the policy that it is given"
        else:
            reason = "it chooses its own actions. To learn a given policy's values, use td-0 or another predictor"
        raise InputError(f"{algorithm.name} takes no {name}: {reason}.")


def _exploration(options: Mapping[str, Any], defaults: Mapping[str, Any]) -> str:
    for source in (options, defaults):
        wanted = {name for name, (option, _) in EXPLORATIONS.items() if option in source}
        if "exploration" in source:
            if spelled(source["exploration"]) not in EXPLORATIONS:
                raise unknown("exploration", source["exploration"], EXPLORATIONS)
            wanted.add(spelled(source["exploration"]))
        if len(wanted) > 1:
            raise InputError(f"These options ask for {listed(sorted(wanted))} exploration at once. Choose one.")
        if wanted:
            return wanted.pop()
    return "epsilon-greedy"


def _policy_name(option: str, policy: object) -> str:
    if isinstance(policy, str) and policy not in ("random", "optimal"):
        raise unknown(option, policy, ("random", "optimal"))
    return policy if isinstance(policy, str) else "given"


def _check_sense(world: World, algorithm: Algorithm, settings: Settings, options: Mapping[str, Any]) -> None:
    name, words = algorithm.name, algorithm.words()
    if settings.grade_every and settings.budget > settings.grade_every * MOST_CHECKPOINTS:
        least = -(-settings.budget // MOST_CHECKPOINTS)
        raise InputError(f"A run can be graded up to {MOST_CHECKPOINTS:,} times. Set grade_every to {least:,} or more.")
    if settings.replay:
        if algorithm.predicts or "next_action" in words:
            raise InputError(f"{name} cannot replay: old steps came from an old policy. Use q-learning or double-q.")
        if any(isinstance(extra, Memory) and extra.kind for extra in algorithm.extras.values()):
            raise InputError(f"{name} cannot replay: it needs each step once, in order. Use q-learning or double-q.")
    elif "buffer" in options:
        raise InputError("buffer is the size of the replay buffer. Give replay too: the replays after each step.")
    if "probability" in words and (settings.exploration == "ucb" or settings.epsilon == 0):
        raise InputError(f"{name} needs every action to have a chance. Use epsilon above 0, or softmax.")
    if isinstance(world, BlackBox):
        if algorithm.exploring_starts:
            raise InputError(f"{name} must start from any state, which {world.name} cannot do. Use monte-carlo.")
        if settings.grade_every or "changes" in options:
            raise InputError(f"grade_every and changes need a model, and {world.name} has none. Leave them out.")
    check_copies(world, settings)
    if algorithm.check:
        algorithm.check(settings.as_options())
