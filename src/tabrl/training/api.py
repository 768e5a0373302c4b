"""`train` and `compare`."""

import re
from collections.abc import Mapping, Sequence
from threading import Event
from typing import Any

from tabrl import worlds
from tabrl.agents import Algorithm, algorithms, find_algorithm
from tabrl.agents.catalogue import AgentLike
from tabrl.errors import InputError
from tabrl.training.attending import Report
from tabrl.training.comparison import Comparison
from tabrl.training.learner import Learner
from tabrl.training.result import Interrupted, Result
from tabrl.training.runs import new_runs
from tabrl.training.settings import EXPLORING, options_of
from tabrl.training.setup import Setup
from tabrl.words import keyword

WITH_OPTIONS = re.compile(r"(.+?):([\w-]+=.*)")


def train(
    world: Any,
    agent: AgentLike = "q-learning",
    *,
    workers: int | None = None,
    progress: bool | Report = True,
    stop: Event | None = None,
    **options: Any,
) -> Result:
    """Train many independent runs of an agent. Run i depends only on the seed and i.

    world: anything that `tabrl.world` accepts.
    agent: a name, a Python file, or a function under `@algorithm`.
    episodes or steps: each run's budget; 1,000 episodes by default.
    runs, seed, first_run: 100 runs (1 with no model), from seed 0, numbered from 0.
    alpha: a number, a decay such as `tabrl.linear(1, 0.01)`, or "1/n".
    gamma: the discount; the world's own by default.
    epsilon, temperature or ucb: ε-greedy exploration (the default, 0.1), softmax, or upper confidence bounds.
    initial: the table's first value, or a whole table.
    policy, behaviour: for predictors: "random", "optimal", an action for each state, or a table of chances.
    replay, buffer: replays after each step, from a buffer of the latest 1,000 steps.
    copies: copies of the world that feed each run's table.
    changes: worlds that take over during training, as in `{1000: other_world}`.
    grade_every: record exact regret (or error) this often.
    count_visits: keep `result.visits`.
    Other keywords are the algorithm's own options, such as `n` or `lam`.

    workers: threads; all cores by default.
    progress: whether long work shows a bar, or a function to call with the fraction done.
    stop: an event that acts as Ctrl-C does: it raises `Interrupted`, whose `result` holds what was learned.
    """
    check_order(world)
    label, algorithm, own = read_agent(agent)
    setup = Setup.create(world, algorithm, merged(options, own))
    return untrained(setup, algorithm, label, workers).complete(progress, stop)


def compare(
    world: Any,
    *agents: AgentLike | Sequence[AgentLike],
    workers: int | None = None,
    progress: bool | Report = True,
    stop: Event | None = None,
    **options: Any,
) -> Comparison:
    """Train several agents in one world, with the options of `train`.

    An option goes to each agent that takes it. An agent can have its own, as in "sarsa:alpha=0.5,epsilon=0.2".
    """
    check_order(world)
    world = worlds.world(world)
    entries = [read_agent(agent) for agent in unpacked(agents)]
    labels = [label for label, _, _ in entries]
    if not labels or len(set(labels)) < len(labels):
        raise InputError("Name each agent to compare once. To compare settings, write sarsa:alpha=0.1 sarsa:alpha=0.5.")
    shares = share_options([algorithm for _, algorithm, _ in entries], options)
    results = [
        untrained(Setup.create(world, algorithm, merged(share, own)), algorithm, label, workers)
        for (label, algorithm, own), share in zip(entries, shares, strict=True)
    ]
    try:
        return Comparison([result.complete(progress, stop) for result in results])
    except Interrupted:
        raise Interrupted(Comparison(results)) from None


def check_order(world: Any) -> None:
    if isinstance(world, str) and world in algorithms() and all(world != each.name for each in worlds.catalogue()):
        raise InputError(f"{world} is an agent, and the world comes first: cliff, and then {world}.")


def untrained(setup: Setup, algorithm: Algorithm, label: str, workers: int | None = None) -> Result:
    return Result(setup, new_runs(Learner(setup, algorithm)), label, algorithm, workers)


def unpacked(agents: Sequence[Any]) -> list[Any]:
    """Agents may be given one by one, or in lists."""
    return [*(agent if isinstance(agent, list | tuple) else [agent]) for agent in agents]


def read_agent(agent: AgentLike) -> tuple[str, Algorithm, dict[str, str]]:
    """An agent's label, its algorithm, and the options written after its name."""
    match = WITH_OPTIONS.fullmatch(agent) if isinstance(agent, str) else None
    algorithm = find_algorithm(match[1] if match else agent)
    if not match:
        return algorithm.name, algorithm, {}
    pairs = [pair.partition("=") for pair in match[2].split(",")]
    own = {keyword(name): value for name, _, value in pairs}
    return f"{algorithm.name}:{match[2]}", algorithm, own


def share_options(algorithms: Sequence[Algorithm], options: Mapping[str, Any]) -> list[dict[str, Any]]:
    """An option goes only to the algorithms that take it. If none does, all get it, and so refuse it."""
    if len({algorithm.predicts for algorithm in algorithms}) > 1:
        raise InputError("Some of these agents learn a policy, and others predict its values. Keep to one kind.")
    taken = [options_of(algorithm) for algorithm in algorithms]
    wanted = set[str]().union(*taken)
    return [{name: value for name, value in options.items() if name in own or name not in wanted} for own in taken]


def merged(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """An agent's own options win, and its own way to explore replaces the shared one."""
    replaced = EXPLORING if own.keys() & EXPLORING else set()
    return {name: value for name, value in shared.items() if name not in replaced} | dict(own)
