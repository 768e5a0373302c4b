"""From whatever a user names to a world."""

from typing import Any

from tabrl.errors import unknown
from tabrl.model import MDP
from tabrl.worlds.grids import Grid, build
from tabrl.worlds.options import SHARED, check_options, read_words
from tabrl.worlds.registry import entries


def world(spec: Any, /, **options: Any) -> MDP:
    options = read_words(options)
    details = {name: options.pop(name) for name in SHARED if name in options}
    if isinstance(spec, str) and spec in entries():
        check_options(spec, options, entries()[spec].options)
        details["name"], spec = spec, entries()[spec].make(**options)
    elif isinstance(spec, str):
        import gymnasium

        if spec not in gymnasium.registry:
            raise unknown("world", spec, entries())
        env: Any = gymnasium.make(spec, **options)
        limit, env = env.spec.max_episode_steps, env.unwrapped
        spec = MDP.from_table(env.P, env.initial_state_distrib, name=spec, time_limit=limit)
    found: MDP = build(spec) if isinstance(spec, Grid) else spec
    return found.with_details(**details) if details else found


def model_of(spec: Any, /, **options: Any) -> MDP:
    return world(spec, **options)
