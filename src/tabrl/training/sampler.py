"""A model, laid out for drawing outcomes in constant time with no branch (Walker's alias method)."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tabrl.agents.memory.sizes import record
from tabrl.kernel import inline, kernel, methods, signed
from tabrl.kernel.random import HALF, below, draw, gaussian
from tabrl.model import MDP
from tabrl.model.arrays import Floats, Ints, Records
from tabrl.planning import reachable
from tabrl.planning.dynamics import is_deterministic

OUTCOME = record(reward=np.float64, next_state=np.uint32, terminated=np.bool_, cut=np.bool_, hazard=np.uint8)
# A drawn outcome stands if 32 random bits are below `keep`, and otherwise `alias` takes its place.
SLOT = record(keep=np.uint32, alias=np.uint32)

_samplers: WeakKeyDictionary[MDP, dict[bool, Sampler]] = WeakKeyDictionary()


@methods
class Sampler(NamedTuple):
    """A row of outcomes for each state-action pair, and a last row of start states."""

    outcomes: Records
    first: Ints  # where each row begins
    slots: Records
    noise: Floats | None  # each outcome's standard deviation
    is_random: bool  # if not, each pair's row is its one outcome

    def begin(self, run: Any, copy: int) -> int:
        return signed(self.outcomes[self.draw_from(run, len(self.first) - 2)].next_state)

    def respond(self, run: Any, copy: int, pair: int) -> tuple[int, float, bool, bool]:
        """The next state, the reward, and whether the episode terminates or is cut."""
        drawn = self.draw_from(run, pair) if self.is_random else pair
        outcome = self.outcomes[drawn]
        run.hazards += outcome.hazard
        reward = _with_noise(outcome.reward, self.noise, drawn, run)
        return signed(outcome.next_state), reward, outcome.terminated, outcome.cut

    def draw_from(self, run: Any, row: int) -> int:
        bits, first = draw(run), signed(self.first[row])
        drawn = first + below(bits, signed(self.first[row + 1]) - first)
        slot = self.slots[drawn]
        return drawn + (bits >> HALF >= slot.keep) * (signed(slot.alias) - drawn)  # type: ignore[no-any-return]


@inline
def _with_noise(reward: float, noise: Floats | None, outcome: int, run: Any) -> float:
    if noise is None:  # this is settled when compiling
        return reward
    return reward + (noise[outcome] * gaussian(run) if noise[outcome] else 0.0)


def sampler_for(world: MDP, exploring_starts: bool) -> Sampler:
    made = _samplers.setdefault(world, {})
    if exploring_starts not in made:
        made[exploring_starts] = _build(world, reachable(world).astype(float) if exploring_starts else world.start)
    return made[exploring_starts]


def _build(world: MDP, start: Floats) -> Sampler:
    counts, starts = np.diff(world.first), np.flatnonzero(start)
    first = np.cumsum(np.concatenate([[0], np.maximum(counts, 1), [len(starts)]]), dtype=np.uint32)
    outcomes = np.zeros(first[-1], OUTCOME).view(np.recarray)

    # An illegal action cuts the episode. Only a diverged table, or a wall raised under the agent, leads to one.
    illegal = np.flatnonzero(counts == 0)
    outcomes.next_state[first[illegal]], outcomes.cut[first[illegal]] = illegal // world.n_actions, True
    outcomes.next_state[first[-2] :] = starts
    real = ~outcomes.cut
    real[first[-2] :] = False
    for name in ("reward", "next_state", "terminated", "hazard"):
        if (column := getattr(world, name)) is not None:
            outcomes[name][real] = column

    chances, noise = np.ones(len(outcomes)), None
    chances[real], chances[first[-2] :] = world.probability, start[starts] / start.sum()
    if world.noise is not None:
        noise = np.zeros(len(outcomes))
        noise[real] = world.noise
    return Sampler(outcomes, first, _slots(first, chances), noise, has_chance(world))


def _slots(first: Ints, chances: Floats) -> Records:
    own = np.arange(len(chances), dtype=np.uint32)
    alias = own.copy()
    _pair_off(first, chances, alias, np.empty(np.diff(first).max(), np.int64))
    keep = np.ceil(chances * 2**32)
    return np.rec.fromarrays([keep.clip(0, 2**32 - 1), np.where(keep < 2**32, alias, own)], dtype=SLOT)


def has_chance(world: MDP) -> bool:
    """Whether a step's successor or its reward can vary."""
    return not is_deterministic(world) or world.noise is not None


@kernel
def _pair_off(first: Ints, keep: Floats, alias: Ints, waiting: Ints) -> None:
    """Turn each row's probabilities into equal slots, each shared by at most two outcomes."""
    for row in range(len(first) - 1):
        size = signed(first[row + 1]) - signed(first[row])
        short, over = 0, size  # two stacks, from the two ends of `waiting`
        for outcome in range(signed(first[row]), signed(first[row + 1])):
            keep[outcome] *= size
            if keep[outcome] < 1:
                waiting[short] = outcome
                short += 1
            else:
                over -= 1
                waiting[over] = outcome
        while short > 0 and over < size:
            giver = waiting[over]
            alias[waiting[short - 1]] = giver
            keep[giver] -= 1 - keep[waiting[short - 1]]
            if keep[giver] < 1:
                waiting[short - 1] = giver
                over += 1
            else:
                short -= 1
