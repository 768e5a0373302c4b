"""Checking a custom environment's `P` table against what its `step` and `reset` really do."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import chdtrc, rel_entr

from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.model.search import reached_states
from tabrl.worlds.gym.blackbox import Env

RESETS = 2_000
WALK_STEPS = 20_000
PLACED_STEPS = 40_000
FALSE_ALARM = 1e-9


class MismatchError(Exception):
    """The table cannot be trusted. The message says why, as the end of a sentence."""


@dataclass
class Trial:
    """An environment, and a tally of what it has done."""

    env: Env
    model: MDP
    seen: dict[tuple[int, int], Counter[Hashable]] = field(default_factory=lambda: defaultdict(Counter))
    oldest: int = 0  # the most steps after which an episode was still going on

    def step(self, state: int, action: int) -> tuple[int, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(action)
        after = self.model.encode(observation)
        self.seen[state, action][_outcome(after, reward, terminated)] += 1
        return after, terminated, truncated


def sample_start(env: Env, n_states: int, declared: Any) -> Floats:
    """The start distribution: the declared one, else an even one over the starts seen, if resets bear it out."""
    env.reset(seed=0)
    draws = RESETS if declared is not None else max(RESETS, min(30 * n_states, 100 * RESETS))
    starts = Counter[Hashable](int(env.reset()[0]) for _ in range(draws))
    chances = dict(enumerate(declared)) if declared is not None else dict.fromkeys(starts, 1 / len(starts))
    _compare({"reset()": (starts, chances)}, "an even spread" if declared is None else "initial_state_distrib")
    return np.array([chances.get(state, 0) for state in range(n_states)])


def cross_check(env: Env, model: MDP, P: Any) -> int | None:
    """Try every action that can ever be taken, or raise. Return the step at which `env` truncates itself, if any."""
    trial = Trial(env, model)
    pairs = [(state, action) for state, action in np.argwhere(model.legal & reached_states(model)[:, None]).tolist()]
    limit = _walk(trial)
    if handle := _state_attribute(trial):
        _place(trial, handle, pairs * int(np.clip(PLACED_STEPS // len(pairs), 1, 400)))
    _compare(
        {f"state {s}, action {a}": (seen, _chances(P[s][a])) for (s, a), seen in trial.seen.items()}, "its P table"
    )
    if untried := set(pairs) - trial.seen.keys():
        raise MismatchError(
            f"{len(untried):,} of the actions in its P table could not be tried against step(); "
            "if you trust the table, use tabrl.MDP.from_table(env.unwrapped.P)"
        )
    return limit


def _outcome(next_state: int, reward: Any, terminated: Any) -> Hashable:
    return int(next_state), float(np.float32(reward)), bool(terminated)


def _chances(outcomes: Any) -> dict[Hashable, float]:
    chances: dict[Hashable, float] = defaultdict(float)
    for probability, *rest in outcomes:
        chances[_outcome(*rest)] += probability
    return chances


def _walk(trial: Trial) -> int | None:
    """Play whole episodes, which shows up hidden state. Heading for what is least tried covers the table quickly."""
    env, model, random = trial.env, trial.model, np.random.default_rng(0)
    tries, promise = np.zeros(model.legal.shape), np.where(model.legal, 20.0, -np.inf)
    state, age, cuts = model.encode(env.reset(seed=1)[0]), 0, set()
    for noise in random.random((WALK_STEPS, model.n_actions)) * 1e-6:
        action = int((promise[state] + noise).argmax())
        if not model.legal[state, action]:
            raise MismatchError(f"step() goes on in state {state}, where its P table has no actions")
        after, terminated, truncated = trial.step(state, action)
        tries[state, action] += 1
        future = 0 if terminated else max(promise[after].max(), 0)
        promise[state, action] += 0.5 * (1 / tries[state, action] + 0.95 * future - promise[state, action])
        state, age = after, age + 1
        if truncated:
            cuts.add(age)
        elif not terminated:
            trial.oldest = max(trial.oldest, age)
        if terminated or truncated:
            state, age = model.encode(env.reset()[0]), 0
    if len(cuts) > 1 or any(cut <= trial.oldest for cut in cuts):
        raise MismatchError("step() truncates episodes at no fixed step, which its P table cannot describe")
    return cuts.pop() if cuts else None


def _state_attribute(trial: Trial) -> str | None:
    """Where the environment keeps its state number, if it does, so that it can be put in any state."""
    state = trial.model.encode(trial.env.reset()[0])
    held = {name: getattr(trial.env, name, None) for name in ("s", "state", "_state")}
    return next((name for name, value in held.items() if isinstance(value, int | np.integer) and value == state), None)


def _place(trial: Trial, handle: str, pairs: list[tuple[int, int]]) -> None:
    """Put the environment in each state, and take each action. A reset can be slow, so it waits until one is due."""
    age = 0
    for state, action in pairs:
        if age == 0:
            trial.env.reset()
        setattr(trial.env, handle, state)
        _, terminated, truncated = trial.step(state, action)
        age = 0 if terminated or truncated or age >= trial.oldest else age + 1


def _compare(cases: dict[str, tuple[Counter[Hashable], dict[Any, float]]], claim: str) -> None:
    """Raise if anything impossible was seen, or if counts are too far from their chances, singly or in all."""
    rows = []
    for number, (where, (seen, chances)) in enumerate(cases.items()):
        possible = {outcome: chance for outcome, chance in chances.items() if chance > 0}
        if impossible := seen.keys() - possible.keys():
            raise MismatchError(f"{where} gave {impossible.pop()}, which {claim} rules out")
        rows += [(number, seen.get(outcome, 0), chance) for outcome, chance in possible.items()]
    numbers, count, chance = np.array(rows).T
    case = numbers.astype(int)
    total, expected = np.bincount(case, count)[case], chance / np.bincount(case, chance)[case]
    share = count / total

    surprise = total * (rel_entr(share, expected) + rel_entr(1 - share, 1 - expected))  # Chernoff's bound
    if (unlikely := surprise > np.log(2 * len(cases) * np.bincount(case)[case] / FALSE_ALARM)).any():
        raise MismatchError(f"the results of {list(cases)[case[unlikely][0]]} do not come as often as {claim} says")

    ample = ~np.isin(case, case[total * expected < 5])  # Pearson's test needs about five of each outcome
    pearson, freedom = (total * (share - expected) ** 2 / expected)[ample].sum(), ample.sum() - len(set(case[ample]))
    if freedom and chdtrc(freedom, pearson) < FALSE_ALARM:
        raise MismatchError(f"its results do not come as often as {claim} says")
