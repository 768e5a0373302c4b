"""A model, laid out for drawing outcomes in constant time with no branch (Walker's alias method)."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tabrl.agents.memory.sizes import record
from tabrl.kernel import kernel, methods, signed
from tabrl.kernel.random import below, draw, fraction, gaussian
from tabrl.model import MDP
from tabrl.model.arrays import Floats, Ints, Records
from tabrl.planning import reachable
from tabrl.planning.dynamics import is_deterministic

OUTCOME = record(reward=np.float64, next_state=np.uint32, terminated=np.bool_, cut=np.bool_, hazard=np.uint8)

_samplers: WeakKeyDictionary[MDP, dict[bool, "Sampler"]] = WeakKeyDictionary()


@methods
class Sampler(NamedTuple):
    """A row of outcomes for each state-action pair, and a last row of start states."""

    outcomes: Records
    first: Ints  # where each row begins
    keep: Floats  # the chance that a drawn outcome stands,
    alias: Ints  # and the one that otherwise takes its place
    noise: Floats  # empty if there is none
    is_random: bool  # if not, each pair's row is its one outcome

    def begin(self, run: Any, copy: int) -> int:
        return signed(self.outcomes[self.draw_from(run, len(self.first) - 2)].next_state)

    def respond(self, run: Any, copy: int, pair: int) -> tuple[int, float, bool, bool]:
        """The next state, the reward, and whether the episode terminates or is cut."""
        noise = -0.0  # adding this is no work, as adding 0.0 would be
        if self.is_random:
            pair = self.draw_from(run, pair)
            noise = self.noise[pair] * gaussian(run) if len(self.noise) and self.noise[pair] else 0.0
        outcome = self.outcomes[pair]
        run.hazards += outcome.hazard
        return signed(outcome.next_state), outcome.reward + noise, outcome.terminated, outcome.cut

    def draw_from(self, run: Any, row: int) -> int:
        bits, first = draw(run), signed(self.first[row])
        drawn = first + below(bits, signed(self.first[row + 1]) - first)
        return drawn + (fraction(bits) >= self.keep[drawn]) * (signed(self.alias[drawn]) - drawn)  # type: ignore[no-any-return]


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

    keep, noise = np.ones(len(outcomes)), np.zeros(0 if world.noise is None else len(outcomes))
    keep[real], keep[first[-2] :] = world.probability, start[starts] / start.sum()
    if world.noise is not None:
        noise[real] = world.noise
    alias = np.arange(len(outcomes), dtype=np.uint32)
    _pair_off(first, keep, alias, np.empty(np.diff(first).max(), np.int64))
    return Sampler(outcomes, first, keep, alias, noise, has_chance(world))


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
