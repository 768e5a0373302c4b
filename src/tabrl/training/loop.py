"""The training loop: the only one, for every algorithm and every world.

One run is a chain of loads that wait for each other. A few runs take turns step by step, so that the processor can
work on one while another waits. All that a run needs is in the arrays, so it can stop and go on at any step.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tabrl.agents.agent import NO_ACTION, Agent, Step
from tabrl.agents.algorithm import Rule
from tabrl.agents.memory.sizes import record
from tabrl.agents.schedules import Schedule
from tabrl.agents.values import LOWEST_LEGAL, pick_at_least
from tabrl.kernel import inline, pasted, signed
from tabrl.kernel.bounds import assume
from tabrl.kernel.random import draw
from tabrl.kernel.shares import share
from tabrl.model.arrays import Floats, Ints, Records

LANES = 8  # the most runs that take turns
ROUNDS = 64  # between looks at whether any lane is still moving

STATUS = record(
    stream=np.uint64,
    steps=np.int64,
    pause_at=np.int64,
    episodes=np.int64,
    hazards=np.int64,
    cut_episodes=np.int64,
    alpha=np.float64,
    epsilon=np.float64,
    temperature=np.float64,
    turn=np.uint32,  # which copy of the world moves next
    changes=np.uint32,  # how many changes of the world it has met
)
# A run has an actor in each copy of the world. Between steps, its next action is already chosen.
ACTOR = record(
    total=np.float64,
    probability=np.float64,
    age=np.int64,
    state=np.uint32,
    action=np.uint32,
    opening=np.uint32,
    explored=np.bool_,
    placed=np.bool_,
)
EPISODE = record(total=np.float64, length=np.uint32, opening=np.uint32)


class Traits(NamedTuple):
    """What is settled when compiling, so that a rule pays for nothing it does not use."""

    looks_ahead: bool
    wants_probability: bool
    exploring_starts: bool
    has_copies: bool
    decays: bool
    counts_visits: bool
    predicts: bool


class Plan(NamedTuple):
    """What all runs share."""

    gamma: float
    alpha: Schedule
    epsilon: Schedule
    temperature: Schedule
    decays_each_step: bool
    actions: Sequence[int]
    exploration: Any
    episode_cap: int
    abreast: int  # how many runs take turns


class Lanes(NamedTuple):
    """The arrays of some runs, with the run as the first axis."""

    status: Records
    actors: Records
    curves: Records
    q: Floats
    visits: Ints
    step_sizes: Any
    extras: tuple[Any, ...]  # the rule's arguments after agent and step


class Limits(NamedTuple):
    episodes: int
    steps: int


type Loop = Callable[[Any, Plan, Lanes, Limits, int], None]


def loop_for(rule: Rule, traits: Traits) -> Loop:
    """The loop around a rule, as plain Python that `kernel` can compile."""
    looks_ahead, wants_probability, exploring_starts, has_copies, decays, counts_visits, predicts = traits

    @inline
    def decide(agent: Agent, actor: Any, state: int) -> None:
        action, actor.explored = agent.exploration.choose(agent, state)
        actor.state, actor.action = state, action
        if wants_probability:
            actor.probability = agent.exploration.chance(agent, state, action)

    @inline
    def begin_episode(world: Any, agent: Agent, actor: Any, copy: int) -> None:
        state = world.begin(agent.stream, copy)
        if exploring_starts:
            actor.state = state
            actor.action = pick_at_least(agent.q[state], agent.actions, LOWEST_LEGAL, draw(agent.stream))
            actor.explored, actor.probability = True, 1.0
        else:
            decide(agent, actor, state)
        actor.total, actor.age, actor.opening, actor.placed = 0.0, 0, actor.action, True

    @inline
    def take_step(world: Any, plan: Plan, lanes: Lanes, limits: Limits, i: int) -> None:
        run = lanes.status[i]
        copy = run.turn if has_copies else 0
        actor = lanes.actors[i, copy]
        state, action = signed(actor.state), signed(actor.action)
        chance = actor.probability if wants_probability else math.nan

        next_state, reward, terminated, cut = world.respond(run, copy, state * len(plan.actions) + action)
        run.steps += 1
        actor.age += 1
        actor.total += reward
        if counts_visits:
            lanes.visits[i, state, action] += 1
        ended = terminated or cut or actor.age >= plan.episode_cap
        truncated = ended and not terminated

        assume(np.uint64(state) < np.uint64(lanes.q.shape[1]))
        assume(np.uint64(next_state) < np.uint64(lanes.q.shape[1]))
        assume(action < len(plan.actions))
        alpha = share(lanes.step_sizes, i, copy).for_visits(run.alpha, lanes.visits[i], state, action)
        agent, next_action = agent_of(plan, lanes, i, alpha), NO_ACTION
        if looks_ahead and not terminated:
            decide(agent, actor, next_state)
            next_action = signed(actor.action)
        step = Step(state, action, reward, next_state, terminated, truncated, ended, next_action, chance)
        rule(agent, step, *share(lanes.extras, i, copy))

        if ended:
            record_episode(run, actor, lanes.curves[i], truncated, limits)
        if decays and (ended or plan.decays_each_step):
            retune(run, plan)
            agent = agent_of(plan, lanes, i, alpha)
        if ended:
            begin_episode(world, agent, actor, copy)
        elif not looks_ahead:
            decide(agent, actor, next_state)
        if has_copies:
            run.turn = copy + 1 if copy + 1 < lanes.actors.shape[1] else 0

    def advance(world: Any, plan: Plan, lanes: Lanes, limits: Limits, most_steps: int) -> None:
        """Move each run on by `most_steps`, or until it reaches a limit."""
        assume(lanes.q.shape[2] == (1 if predicts else len(plan.actions)))
        assume(has_copies or lanes.actors.shape[1] == 1)
        for i in range(len(lanes.status)):
            run = lanes.status[i]
            run.pause_at = min(run.steps + most_steps, limits.steps) if run.episodes < limits.episodes else 0
            retune(run, plan)
            for copy in range(lanes.actors.shape[1]):
                if run.steps < limits.steps and not lanes.actors[i, copy].placed:
                    begin_episode(world, agent_of(plan, lanes, i, run.alpha), lanes.actors[i, copy], copy)

        for first in range(0, len(lanes.status), plan.abreast):
            last = min(first + plan.abreast, len(lanes.status))
            while is_moving(lanes.status, first, last):
                for _ in range(most_steps if most_steps < ROUNDS else ROUNDS):
                    for i in range(first, last):
                        assume(i >= 0)  # which spares each index a test
                        if lanes.status[i].steps < lanes.status[i].pause_at:
                            take_step(world, plan, lanes, limits, i)

    return advance


@pasted
def agent_of(plan: Plan, lanes: Lanes, i: Any, alpha: float) -> Agent:
    run = lanes.status[i]
    return Agent(
        lanes.q[i],
        alpha,
        plan.gamma,
        run.epsilon,
        run.temperature,
        plan.actions,
        lanes.visits[i],
        run.steps,
        plan.exploration,
        share(lanes.step_sizes, i, 0),
        run,
    )


@inline
def is_moving(status: Records, first: int, last: int) -> bool:
    while first < last and status[first].steps >= status[first].pause_at:
        first += 1
    return first < last


@inline
def retune(run: Any, plan: Plan) -> None:
    run.alpha = plan.alpha.value_at(run.episodes, run.steps)
    run.epsilon = plan.epsilon.value_at(run.episodes, run.steps)
    run.temperature = plan.temperature.value_at(run.episodes, run.steps)


@inline
def record_episode(run: Any, actor: Any, curve: Records, truncated: bool, limits: Limits) -> None:
    episode = curve[run.episodes]
    episode.total, episode.length, episode.opening = actor.total, actor.age, actor.opening
    run.episodes += 1
    run.cut_episodes += truncated
    if run.episodes >= limits.episodes:
        run.pause_at = 0
