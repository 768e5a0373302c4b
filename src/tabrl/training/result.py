"""What training gives back."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from threading import Event
from typing import Any

import numpy as np

from tabrl.agents import Algorithm, Option, find_algorithm
from tabrl.agents.catalogue import AgentLike, known_algorithms
from tabrl.errors import InputError, unknown
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning import Grades, Route, route, scores
from tabrl.training import grading
from tabrl.training.attending import Report, ctrl_c_sets, progress_bar
from tabrl.training.engine import Engine, worker_count
from tabrl.training.learner import Learner
from tabrl.training.runs import Runs, new_runs
from tabrl.training.settings import Settings
from tabrl.training.setup import Setup
from tabrl.training.showing import RunTable, Shown
from tabrl.words import many
from tabrl.worlds import World

TEST_EPISODES = 100  # for each run, where there is no model


class Interrupted(KeyboardInterrupt):
    """Training was stopped early. `result` holds what was learned, and can `train_on`."""

    def __init__(self, result: Any) -> None:
        super().__init__("What was learned is in this exception's `result`; at a prompt, sys.last_value.result.")
        self.result = result


@dataclass(frozen=True, eq=False, repr=False)
class Result(Shown):
    """The runs of one agent in one world. Grades are exact, and are worked out when first read."""

    setup: Setup
    arrays: Runs
    label: str
    algorithm: Algorithm | None = None  # None once loaded from a file
    workers: int | None = None

    @property
    def results(self) -> list[Result]:
        return [self]

    @property
    def settings(self) -> Settings:
        return self.setup.settings

    @property
    def world(self) -> World:
        """The world that it is graded in: the last that it trained in."""
        return self.setup.worlds[int(self.arrays["status"]["changes"].max())]

    @property
    def q(self) -> Floats:
        """(runs, states, actions), with -inf for illegal actions. A predictor has one column: its state values."""
        return self.arrays["q"]  # type: ignore[no-any-return]

    @property
    def values(self) -> Floats:
        """(runs, states): each state's highest value."""
        return self.q.max(axis=2)

    @property
    def policy(self) -> Ints:
        """(runs, states): a best action in each state, the first if several tie."""
        self._needs_control("policy")
        return self.q.argmax(axis=2)

    @property
    def visits(self) -> Ints:
        """(runs, states, actions): how often each pair was tried."""
        if not self.settings.count_visits:
            raise InputError("Visits were not counted. Train with count_visits=True.")
        return self.arrays["visits"]  # type: ignore[no-any-return]

    def own_table(self, name: str) -> Floats:
        """(runs, states, actions): a table that the rule keeps beside Q, by the name of its argument."""
        tables = [
            key.removeprefix("memory.") for key in self.arrays if key.startswith("memory.") and key.count(".") == 1
        ]
        if name not in tables:
            raise unknown(f"table of {self.label}", name, tables)
        return self.arrays[f"memory.{name}"]  # type: ignore[no-any-return]

    @cached_property
    def returns(self) -> Floats:
        """(runs, episodes), undiscounted; NaN after a run's last episode."""
        return self._curve("total")

    @cached_property
    def lengths(self) -> Floats:
        """(runs, episodes): each episode's steps; NaN after a run's last episode."""
        return self._curve("length")

    @cached_property
    def first_actions(self) -> Floats:
        """(runs, episodes): the action that each episode began with, such as a bandit's arm."""
        return self._curve("opening")

    @property
    def steps(self) -> Ints:
        """(runs,): the steps taken."""
        return self._count("steps")

    @property
    def episodes(self) -> Ints:
        """(runs,): the episodes finished."""
        return self._count("episodes")

    @property
    def cut_episodes(self) -> Ints:
        """(runs,): the episodes that were cut short by the time limit or the cap."""
        return self._count("cut_episodes")

    @property
    def hazards(self) -> Ints:
        """(runs,): the steps that met a cliff, hole or obstacle."""
        return self._count("hazards")

    @property
    def finished(self) -> bool:
        """Whether every run has spent its budget."""
        return bool((self._count(self.settings.unit) >= self.settings.budget).all())

    @cached_property
    def online_returns(self) -> Floats:
        """(runs,): the mean return over the last tenth of training, exploration included."""
        return grading.online_returns(self.setup, self.arrays)

    @cached_property
    def diverged(self) -> Bools:
        """(runs,): whether the table blew up. Such a run has NaN for its grades."""
        return grading.diverged(self.setup, self.arrays)

    @cached_property
    def grades(self) -> Grades:
        self._needs_control("regret")
        return grading.grade_runs(self.setup, self.arrays, self._model("regret"), self.workers)

    @property
    def regret(self) -> Floats:
        """(runs,): the optimal value at the start, less the greedy policy's."""
        return self.grades.regret

    @property
    def optimal(self) -> Bools:
        """(runs,): whether the greedy policy has no regret."""
        return self.grades.optimal

    @property
    def loops(self) -> Bools:
        """(runs,): whether the greedy policy can go on forever."""
        return self.grades.loops

    @cached_property
    def score(self) -> Floats:
        """(runs,): the greedy policy's expected return within the time limit. With no model, it is sampled."""
        self._needs_control("score")
        score, sound = np.full(len(self.q), np.nan), ~self.diverged
        if isinstance(self.world, MDP):
            score[sound] = scores(self.world, self.world.as_observed(self.q[sound]), self.workers)
        else:
            score[sound] = self.test_returns[sound].mean(axis=1)
        return score

    @cached_property
    def test_returns(self) -> Floats:
        """(runs, 100): returns of greedy episodes, played with no learning and on random numbers of their own."""
        self._needs_control("test_returns")
        still = find_algorithm("random")
        options = {"runs": len(self.q), "episodes": TEST_EPISODES, "epsilon": 0, "seed": self.settings.seed}
        setup = Setup.create(self.world, still, {**options, "first_run": self.settings.first_run + 10**14})
        runs = new_runs(Learner(setup, still))
        runs["q"][~self.diverged] = self.q[~self.diverged]
        try:
            return Result(setup, runs, f"testing {self.label}", still, self.workers).complete().returns
        except Interrupted:
            raise KeyboardInterrupt from None

    @cached_property
    def error(self) -> Floats:
        """(runs,): in prediction, the root mean square error against the policy's exact values."""
        if not self.setup.about.predicts:
            raise InputError(f"{self.label} learns a policy, so it is graded by regret, not error.")
        return grading.prediction_errors(self.setup, self.arrays, self._model("error"))

    @property
    def checkpoints(self) -> Ints:
        """The episodes (or steps) after which runs were graded, under `grade_every`."""
        every = self.settings.grade_every or 0
        return every * np.arange(1, np.count_nonzero(self.arrays["checkpoints"]["steps"][0]) + 1)

    @property
    def regret_curve(self) -> Floats:
        """(runs, checkpoints)"""
        self._needs_control("regret_curve")
        return self.error_curve

    @property
    def error_curve(self) -> Floats:
        """(runs, checkpoints): the error in prediction, and otherwise the regret."""
        if not self.settings.grade_every:
            raise InputError("No curve was recorded. Train with grade_every, such as grade_every=50.")
        return self.arrays["checkpoints"]["shortfall"][:, : len(self.checkpoints)]  # type: ignore[no-any-return]

    def train_on(
        self,
        *,
        episodes: int | None = None,
        steps: int | None = None,
        agent: AgentLike | None = None,
        world: Any = None,
        workers: int | None = None,
        progress: bool | Report = True,
        stop: Event | None = None,
    ) -> Result:
        """A new result, with this many more episodes or steps; with neither, it finishes an interrupted one.

        The outcome is the same as if training had never stopped. A loaded result of your own algorithm needs that
        `agent` again. A `world` takes over from here; a loaded result of your own environment needs it.
        """
        longer = self.extended(episodes, steps, world)
        arrays = {name: array.copy() for name, array in self.arrays.items()}
        going_on = Result(longer.setup, arrays, self.label, self.same_algorithm(agent), workers or self.workers)
        return going_on.complete(progress, stop)

    def extended(self, episodes: int | None, steps: int | None, world: Any = None) -> Result:
        """The same runs, with more budget that is not yet spent."""
        setup = replace(self.setup, settings=self.settings.extended(episodes, steps))
        if world is not None:
            setup = setup.continued_in(world, int(self._count(self.settings.unit).max()))
        return replace(self, setup=setup)

    def table(self, run: int | None = None) -> RunTable:
        """One run's Q table with the names of states and actions, for printing; the typical run's by default."""
        row = self._row(run)
        return RunTable(self.world, self.label, self.settings.first_run + row, self.q[row])

    def route(self, run: int | None = None) -> Route:
        """The `states` and `actions` of one run's likeliest greedy path; the typical run's by default."""
        self._needs_control("route")
        return route(self._model("route"), self.q[self._row(run)])

    def complete(self, progress: bool | Report = True, stop: Event | None = None) -> Result:
        """Spend what is left of the budget, in place. This is for a result that nothing has read yet."""
        assert self.algorithm
        engine = Engine(Learner(self.setup, self.algorithm), self.arrays, worker_count(self.workers), stop)
        with progress_bar(self.label, progress) as report, ctrl_c_sets(engine.stop):
            engine.train(report)
        if engine.stop.is_set():
            raise Interrupted(self)
        return self

    def __repr__(self) -> str:
        return f"<Result of {self.label} on {self.world.name}: {many(len(self.q), 'run')}>"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle, like a file, holds no rule: `train_on` finds it again by its name."""
        return {field.name: getattr(self, field.name) for field in fields(self)} | {"algorithm": None}

    def same_algorithm(self, agent: AgentLike | None) -> Algorithm:
        """The algorithm that made this result. Any other is refused."""
        name, about = self.settings.agent, self.setup.about
        # A name from a file is only looked up. Finding it as users' names are found could run a file of that name.
        algorithm = find_algorithm(agent) if agent else self.algorithm or known_algorithms().get(name)
        if algorithm is None:
            raise InputError(f"{name} is not built in. Give its file or its function as the agent.")
        if algorithm.name != name or not algorithm.is_same(about.fingerprint, about.wording):
            raise InputError(f"This result came from {name}, and the rule here is not the same. Train afresh.")
        return algorithm

    def _row(self, run: int | None) -> int:
        if run is None:
            return self.summary.agents[0].typical_run or 0
        first = self.settings.first_run
        return Option(at_least=first, at_most=first + len(self.q) - 1).read("run", run, int) - first

    def _count(self, name: str) -> Ints:
        return self.arrays["status"][name].copy()  # type: ignore[no-any-return]

    def _curve(self, field: str) -> Floats:
        episodes = self.episodes
        curve = self.arrays["curves"][field][:, : episodes.max()].astype(np.float64)
        shortest = episodes.min()
        curve[:, shortest:][np.arange(shortest, curve.shape[1]) >= episodes[:, None]] = np.nan
        return curve  # type: ignore[no-any-return]

    def _model(self, wanted: str) -> MDP:
        if not isinstance(self.world, MDP):
            raise InputError(f"{self.world.name} has no model, so there is no exact {wanted}. See the sampled score.")
        return self.world

    def _needs_control(self, wanted: str) -> None:
        if self.setup.about.predicts:
            raise InputError(f"{self.label} learns the values of a given policy, so it has an error, not a {wanted}.")
