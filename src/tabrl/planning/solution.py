"""What `solve` returns."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

lazy from matplotlib.figure import Figure
lazy from rich.console import RenderableType

from tabrl import views
from tabrl.model import MDP
from tabrl.model.arrays import Bools, Floats, Ints
from tabrl.planning.dynamics import at_start
from tabrl.planning.history import Sweep
from tabrl.planning.scoring import BEST_SCORE_EFFORT, best_score
lazy from tabrl.planning.report import picture_of, plot, report


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution:
    """The best that can be done in a world. With `epsilon`, the best that can be done while exploring.

    With a `horizon`, the values and the policy are those of the first step.
    """

    world: MDP
    gamma: float
    epsilon: float
    method: str
    values: Floats  # (states,)
    policy: Ints  # (states,)
    error_bound: float  # no value is further than this from the optimum, or from the policy's true value
    history: tuple[Sweep, ...] = ()
    horizon: int | None = None
    policy_by_step: Ints | None = None  # (horizon, states)
    _compare_actions: Callable[[], tuple[Floats, Bools]]

    @property
    def start_value(self) -> float:
        return at_start(self.world, self.values)

    @property
    def q(self) -> Floats:
        """(states, actions): the worth of an action, when the best policy follows; -inf for an illegal one."""
        return self._comparison[0]

    @property
    def optimal_actions(self) -> Bools:
        """(states, actions): every action that is best, or too near the best to be told apart."""
        return self._comparison[1]

    @cached_property
    def best_score(self) -> float:
        """The most that any policy can expect, undiscounted, within `world.episode_cap` steps."""
        return best_score(self.world)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, with `quick_best_score` as the best score."""
        numbers = ("gamma", "epsilon", "method", "horizon", "start_value", "error_bound")
        return {
            "world": self.world.name,
            **{name: getattr(self, name) for name in numbers},
            "best_score": self.quick_best_score,
            "values": self.values.tolist(),
            "policy": self.policy.tolist(),
            "optimal_actions": [
                [action for action, best in enumerate(row) if best] for row in self.optimal_actions.tolist()
            ],
            "notes": list(self.world.notes),
        }

    def plot(self, figure: Figure | None = None) -> Figure:
        """The values and the best actions, in a new figure of pyplot's unless an empty one is given."""
        return plot(self, figure)

    def __rich__(self) -> RenderableType:
        return report(self, self.quick_best_score)

    def __str__(self) -> str:
        return views.plain_text(self)

    def __repr__(self) -> str:
        return f"<Solution of {self.world.name}: start value {self.start_value:.7g} at gamma {self.gamma:g}>"

    def _repr_html_(self) -> str:
        words = html.escape(views.plain_text(report(self, self.quick_best_score, with_map=False)))
        return f"<pre>{words}</pre>{views.to_svg(picture_of(self)) if self.world.layout else ''}"

    @property
    def quick_best_score(self) -> float:
        """For reports: `best_score`, or NaN where working it out would take more than a few seconds."""
        if "best_score" in vars(self):
            return self.best_score
        return best_score(self.world, BEST_SCORE_EFFORT)

    @cached_property
    def _comparison(self) -> tuple[Floats, Bools]:
        return self._compare_actions()
