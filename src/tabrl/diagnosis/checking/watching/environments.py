"""Watching calls of `make`, `reset` and `step`."""

import contextlib
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabrl.diagnosis.checking.record import UNKNOWN, Environment, pack_step
from tabrl.diagnosis.checking.watching.chance import Chance
from tabrl.diagnosis.checking.watching.log import Log
from tabrl.diagnosis.checking.watching.plain import NUMBERS, entries, fields, plain
from tabrl.signatures import parameters_of

SEQUENCES = (tuple, list)
FLAGS = (bool, np.bool_, int)
TIMED_OUT = {"TimeLimit.truncated", "truncated", "timeout", "timed_out", "time_limit"}  # in an `info` dict
CYCLE_STEPS = 50_000  # this many steps of one episode, with nothing learned and no choice varied, will never end
MOST_DESCRIBED = 200


@dataclass(frozen=True, slots=True)
class Call:
    """What the source says about one call."""

    place: int
    unpacked: int  # into how many names or parameters its result goes; 0 if it is used some other way
    guarded: bool  # by the program's own `try`, which must be left to do its work
    state_at: int | None  # among its arguments, as in step(state, action)
    action_at: int | None
    reward_at: int | None  # among its results, if a name shows it


@dataclass(slots=True)
class Live:
    """Where one environment has got to."""

    env: Any
    episode: int = UNKNOWN
    at: int = UNKNOWN
    came_from: int = UNKNOWN
    resets: bool = False
    over: bool = True
    first_episode: int = UNKNOWN


class Environments:
    def __init__(self, log: Log, chance: Chance) -> None:
        self.log, self.chance = log, chance
        self.live: dict[int, Live] = {}
        self.episodes = 0
        self.whole_reset = False
        self.next_look = min(CYCLE_STEPS, log.job.max_steps)

    def make(self, call: Call, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        gymnasium = sys.modules.get("gymnasium")
        if gymnasium is None or function is not gymnasium.make:
            return function(*arguments, **keywords)
        if keywords.get("render_mode") == "human":
            del keywords["render_mode"]
        name = arguments[0] if arguments else keywords.pop("id", None)
        if isinstance(name, str) and name not in gymnasium.registry and "-v" in name and not call.guarded:
            family = name.rpartition("-v")[0]
            current = [spec for spec in gymnasium.registry.values() if spec.name == family]
            if current:
                new = max(current, key=lambda spec: spec.version).id
                problem = f'Gymnasium has no "{name}" any more, so the program stops here. It was checked on "{new}".'
                self.log.slip("retired-id", call.place, problem, f'Use "{new}".')
                name = new
        return function(name, *arguments[1:], **keywords)

    def reset(self, call: Call, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = observation = function(*arguments, **keywords)
        live = self._live(function)
        seeded = arguments and any(each.name == "seed" for each in parameters_of(function))
        seed = keywords.get("seed", arguments[0] if seeded else None)
        if seed is not None:
            self.chance.note(call.place, "world", seed)
        if isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], dict):
            observation = result[0]
            self.whole_reset |= call.unpacked == 1
            if call.unpacked == 1 and "reset" in self.log.job.mends:
                problem = "reset() gives two values, and the program takes the pair for its state."
                self.log.slip("old-api", call.place, problem, "Write `state, info = env.reset()`.")
                result = observation
        live.at = UNKNOWN if observation is None else self.log.things.of(observation)
        live.resets = live.over = True
        return result

    def step(self, call: Call, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        log, things = self.log, self.log.things
        taken = log.n_steps
        given = (*arguments, *keywords.values()) if keywords else arguments
        # In step(state, action) the state is read first, as the call may alter it.
        start = UNKNOWN if call.state_at is None else things.of(given[call.state_at])
        result = function(*arguments, **keywords)
        outcome = _outcome(result, call.reward_at)
        if outcome is None or call.action_at is None:
            return result
        live = self._live(function)
        if log.n_steps > taken:  # there were steps within this one
            if not live.resets:
                return result  # an agent's or a loop's step, not a wrapper's
            log.forget_steps_from(taken)  # what the program learns from is its outermost wrapper
        after, reward, terminated, truncated, flags = outcome
        if call.unpacked == 4 and len(result) == 5 and not call.guarded:
            problem = "step() gives five values, and the program expects four, so it stops here."
            log.slip("old-api", call.place, problem, "Write `next_state, reward, terminated, truncated, info = ...`.")
            terminated, truncated, flags = terminated or truncated, False, 1
            result = result[0], reward, terminated, result[4]
        if start != UNKNOWN and not (live.resets and live.at != UNKNOWN):
            live.over |= start != live.at and start != live.came_from
            live.at = start
        if live.over:
            self._begin(live)
        before = live.came_from = live.at
        live.at, action = things.of(after), things.of(given[call.action_at])
        log.steps += pack_step(call.place, live.episode, before, action, live.at, reward, terminated, truncated, flags)
        log.n_steps = taken + 1
        if (terminated or truncated) and not live.resets:
            live.over, live.at = True, UNKNOWN
        if log.n_steps >= self.next_look:
            self._look_at_budget()
        return result

    def stepped(self) -> list[Live]:
        return [live for live in list(self.live.values()) if live.first_episode != UNKNOWN][:MOST_DESCRIBED]

    def _live(self, function: Any) -> Live:
        env = getattr(function, "__self__", None)
        return self.live.get(id(env)) or self.live.setdefault(id(env), Live(env))

    def _begin(self, live: Live) -> None:
        live.episode, live.over = self.episodes, False
        if live.first_episode == UNKNOWN:
            live.first_episode = self.episodes
        self.episodes += 1
        self.chance.begin_episode()

    def _look_at_budget(self) -> None:
        log = self.log
        if log.n_steps >= log.job.max_steps:
            log.stop("steps")
        self.next_look = min(log.n_steps + CYCLE_STEPS, log.job.max_steps)
        recent, last_write = log.steps_from(-CYCLE_STEPS), log.writes_from(-1)
        learning = (last_write["step"] >= log.n_steps - CYCLE_STEPS) & (last_write["old"] != last_write["new"])
        if recent["episode"][0] == recent["episode"][-1] and not learning.any():
            choices = set(recent[["before", "action"]].tolist())
            if len(choices) == len(np.unique(recent["before"])) < CYCLE_STEPS // 100:
                log.stop("cycle")


def _outcome(result: Any, reward_at: int | None) -> tuple[Any, Any, Any, Any, int] | None:
    """The next state, the reward, terminated, truncated, and how many of those flags were given."""
    if not isinstance(result, SEQUENCES):
        result = tuple(fields(result).values())
    size = len(result)
    if not 2 <= size <= 5 or (size > 2 and not isinstance(result[2], FLAGS)):
        return None
    after, reward = result[0], result[1]
    if reward_at == 0 or not isinstance(reward, NUMBERS):
        after, reward = reward, after
        if not isinstance(reward, NUMBERS):
            return None
    if size == 2:
        could_be_a_position = reward_at is None and isinstance(after, NUMBERS)
        return None if could_be_a_position else (after, reward, False, False, 0)
    if size > 3 and isinstance(result[3], FLAGS):
        return after, reward, result[2], result[3], 2
    if size > 3 and isinstance(result[3], dict) and (told := TIMED_OUT & result[3].keys()):
        truncated = bool(result[3][told.pop()])
        return after, reward, result[2] and not truncated, truncated, 2
    return after, reward, result[2], False, 1


def describe(env: Any, try_seeds: bool) -> Environment:
    """This resets the environment, so it is for when the program is over."""
    inner, spec = getattr(env, "unwrapped", env), getattr(env, "spec", None)
    starts = set()
    with contextlib.suppress(Exception):
        for seed in range(20 if try_seeds else 0):
            start = env.reset(seed=seed)
            starts.add(plain(start[0] if isinstance(start, tuple) and isinstance(start[-1], dict) else start))
    if spec is not None and type(inner).__module__.startswith(("gymnasium.", "tabrl.")):
        options = {name: plain(value) for name, value in spec.kwargs.items() if name != "render_mode"}
        return Environment(spec.id, options, None, len(starts) > 1)
    model = {
        plain(state): {plain(action): plain(outcomes) for action, outcomes in entries(actions)}
        for state, actions in entries(getattr(inner, "P", None))
    }
    return Environment("its own world" if env is None else type(inner).__name__, None, model or None, len(starts) > 1)
