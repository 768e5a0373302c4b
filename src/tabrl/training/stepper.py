"""One run, a step at a time: the same loop and the same rule, run as plain Python so that they can be watched."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from threading import Event
from typing import Any

import numpy as np

from tabrl.agents import Agent, Option, Step
from tabrl.agents.catalogue import AgentLike
from tabrl.errors import InputError
from tabrl.model.arrays import Floats, Ints
from tabrl.training.api import merged, read_agent, untrained
from tabrl.training.batch import Batch
from tabrl.training.engine import ENDLESS, Engine
from tabrl.training.learner import Learner
from tabrl.training.loop import Limits, Loop, Traits, loop_for
from tabrl.training.result import Result
from tabrl.training.runs import widened
from tabrl.training.setup import Setup, checked_changes
from tabrl.training.terms import Term, Update, Watched
from tabrl.worlds import World


@dataclass(frozen=True)
class Move:
    """A step, and what the rule did about it."""

    number: int  # from 1, as is the episode
    episode: int
    step: Step
    explored: bool
    steered: bool
    updates: list[Update]


class Stepper:
    """Run number `run` of what `train` would do with the same arguments."""

    def __init__(self, world: Any, agent: AgentLike = "q-learning", *, run: int = 0, **options: Any) -> None:
        label, algorithm, own = read_agent(agent)
        options = merged(options, own) | {"runs": 1, "first_run": run, "grade_every": None, "count_visits": True}
        self._batch: Batch | None = None
        self.restore(untrained(Setup.create(world, algorithm, options), algorithm, label))

    @property
    def world(self) -> World:
        return self._setup.worlds[self._setup.changes_before(self._position + 1)]

    @property
    def q(self) -> Floats:
        """(states, actions), live."""
        return self._arrays["q"][0]  # type: ignore[no-any-return]

    @property
    def visits(self) -> Ints:
        return self._arrays["visits"][0]  # type: ignore[no-any-return]

    @property
    def traces(self) -> Floats | None:
        """The eligibility traces, if the rule keeps any."""
        return next((array[0, 0] for name, array in self._arrays.items() if name.endswith(".z")), None)

    @property
    def state(self) -> int:
        """Where the next step starts from."""
        return int(self._actor().state)

    @property
    def episodes(self) -> int:
        """How many are finished."""
        return int(self._status["episodes"])

    @property
    def steps(self) -> int:
        return int(self._status["steps"])

    @property
    def finished(self) -> bool:
        return self._position >= self._setup.settings.budget

    def step(self, action: int | None = None) -> Move:
        """Take a step and learn from it. An `action` steers: it is taken in the place of the agent's choice."""
        if self.finished:
            raise InputError(f"This run has spent its budget. Give it more {self._setup.settings.unit}.")
        if self._arrays["curves"].shape[1] <= self.episodes:
            self.close()
            self._arrays["curves"] = widened(self._arrays["curves"], 2 * self.episodes + 16)
        if action is not None:
            self.steer(action)
        actor = self._actor()
        episode, explored, steps, updates = self.episodes + 1, bool(actor.explored), list[Step](), list[Update]()

        def watched_rule(agent: Agent, step: Step, *extras: Any) -> None:
            steps.append(step)
            q = Watched.over(agent.q, "V" if self._setup.about.predicts else "Q", updates)
            agent, step = agent._replace(q=q, gamma=Term(agent.gamma)), step._replace(reward=Term(step.reward))
            self._learner.around(self._learner.algorithm.rule)(agent, step, *self._watching(extras, updates))

        self._advance(watched_rule)
        return Move(self.steps, episode, steps[0], explored, action is not None, updates)

    def steer(self, action: int) -> None:
        """Have the next step take this action."""
        world, actor = self.world, self._actor()
        action = Option(at_least=0, at_most=world.n_actions - 1).read("action", action, int)
        if not world.legal[actor.state, action]:
            raise InputError(f"{world.action_name(action)} is illegal in state {world.state_name(actor.state)}.")
        actor.action, actor.explored, actor.probability = action, False, 1.0
        actor.opening = actor.opening if actor.age else action

    def skip(self, amount: int, *, most_steps: int = ENDLESS, stop: Event | None = None) -> None:
        """Train on at full speed for this many episodes (steps, under a budget of steps), or to the budget's end.

        It ends sooner after `most_steps` steps, or once `stop` is set.
        """
        until = self._position + Option(at_least=0).read("amount", amount, int)
        self.close()
        Engine(self._learner, self._arrays, 1, stop).train(lambda fraction: None, until, self.steps + most_steps)

    def change_world(self, world: Any) -> None:
        """Let another world with the same states and actions take over from here."""
        changes = checked_changes(self._setup.world, {**self._setup.changes, self._position: world})
        now = self.snapshot()
        actors = now.arrays["actors"]
        actors["placed"] &= actors["age"] > 0  # also when this replaces a change made at the same time
        self.restore(replace(now, setup=replace(now.setup, changes=changes)))

    def snapshot(self) -> Result:
        """The run so far: a result to grade, plot or save, or to `restore` later."""
        if self._batch:
            self._batch.put_back()
        arrays = {name: array.copy() for name, array in self._arrays.items()}
        return Result(self._setup, arrays, self._label, self._learner.algorithm)

    def restore(self, snapshot: Result) -> None:
        assert snapshot.algorithm
        self.close()
        self._setup, self._label = snapshot.setup, snapshot.label
        self._learner = Learner(snapshot.setup, snapshot.algorithm)
        self._arrays = {name: array.copy() for name, array in snapshot.arrays.items()}

    def close(self) -> None:
        """Close any environment that is open. The next step opens it again."""
        if self._batch:
            self._batch.close()
        self._batch = None

    @property
    def _status(self) -> Any:
        return (self._batch.status if self._batch else self._arrays["status"])[0]

    @property
    def _position(self) -> int:
        return int(self._status[self._setup.settings.unit])

    def _awake(self) -> Batch:
        changes = self._setup.changes_before(self._position + 1)
        if not self._batch or changes != self._status["changes"]:
            self.close()
            self._batch = Batch(self._learner, self._arrays, slice(1), changes)
        return self._batch

    def _actor(self) -> Any:
        """The one whose turn it is, with its action chosen."""
        actor = self._awake().lanes.actors[0, self._status["turn"]]
        if not actor.placed:
            self._advance(None)
        return actor

    def _advance(self, rule: Callable[..., None] | None) -> None:
        """Take one step with the rule or, with none, only place the actors."""
        batch, plain = self._awake(), _plain_loop(self._learner.traits)

        def loop(world: Any, plan: Any, lanes: Any, limits: Limits, most_steps: int) -> None:
            plain(world, plan, lanes._replace(extras=(rule, *lanes.extras)), limits, most_steps)

        if rule and not self._learner.algorithm.built_in and not self.steps:
            self._learner.compile(batch.world, batch.plan, batch.lanes)  # it fails here as it would in training
        batch.advance(loop, Limits(ENDLESS, ENDLESS), 1 if rule else 0)

    def _watching(self, extras: tuple[Any, ...], updates: list[Update]) -> tuple[Any, ...]:
        if self._setup.settings.replay:
            return (*extras[:2], self._watching_own(extras[2], updates))
        return self._watching_own(extras, updates)

    def _watching_own(self, extras: tuple[Any, ...], updates: list[Update]) -> tuple[Any, ...]:
        named = zip(self._learner.algorithm.extras, extras, strict=True)
        return tuple(
            Watched.over(each, name, updates) if isinstance(each, np.ndarray) else each for name, each in named
        )


@cache
def _plain_loop(traits: Traits) -> Loop:
    """A loop that finds its rule among the extras, so that one serves every stepper."""
    return loop_for(lambda agent, step, rule, *extras: rule(agent, step, *extras), traits)
