"""A person walks a world, and is compared with the best that can be done."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

from tabrl import views
from tabrl.model import MDP
from tabrl.planning import solve
from tabrl.training.stepper import Stepper
from tabrl.words import number

MOST_LISTED = 10  # actions; with more, a number is typed and entered
EPISODES = 1_000_000


@dataclass(frozen=True)
class Scorecard:
    best_score: float | None  # the most that any policy earns on average; None with no model, or a huge one
    returns: list[float] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        best = "" if self.best_score is None else f" The best policy averages {number(self.best_score)}."
        if not self.returns:
            return f"No episode was finished.{best}"
        mean = f", and {number(sum(self.returns) / len(self.returns))} on average" * (len(self.returns) > 1)
        return f"You earned {number(self.returns[-1])}{mean}.{best}"


class Game:
    """The state of play, which keys change."""

    typed: str  # the digits of an action so far

    def __init__(self, world: Any, seed: int) -> None:
        self.stepper = Stepper(world, "random", episodes=EPISODES, seed=seed)
        self.world = self.stepper.world
        best = solve(self.world).quick_best_score if isinstance(self.world, MDP) else math.nan
        self.card = Scorecard(None if math.isnan(best) else best)
        self.arrows = views.arrow_keys(self.world)
        self._begin()

    def press(self, key: str) -> None:
        key = key.strip("[]")  # the number pad's
        if self.over:
            if key in ("space", "return", "enter"):
                self._begin()
        elif key in self.arrows:
            self._take(self.arrows[key])
        elif key.isdecimal() and self.world.n_actions <= MOST_LISTED:
            self._take(int(key))
        elif key.isdecimal() or key == "backspace":
            self.typed = self.typed + key if key.isdecimal() else self.typed[:-1]
        elif key in ("return", "enter") and self.typed:
            self._take(int(self.typed))

    @property
    def caption(self) -> str:
        if self.over:
            return f"{self.card}\nspace: play again    esc: quit"
        return (
            f"in state {self.world.state_name(self.state)}: {self.news}, return {number(self.total)}\n{self._choices()}"
        )

    def _begin(self) -> None:
        self.state, self.total, self.over, self.news, self.typed = self.stepper.state, 0.0, False, "start", ""

    def _take(self, action: int) -> None:
        self.typed = ""
        if action >= self.world.n_actions or not self.world.legal[self.state, action]:
            self.news = f"there is no action {action} here"
            return
        step = self.stepper.step(action).step
        self.state, self.total, self.over = step.next_state, self.total + float(step.reward), bool(step.ends_episode)
        self.news = f"reward {number(step.reward)}"
        if self.over:
            self.card.returns.append(self.total)

    def _choices(self) -> str:
        legal = self.world.legal[self.state].nonzero()[0].tolist()
        if self.world.n_actions > MOST_LISTED:
            ends = " to ".join(f"{action} ({self.world.action_name(action)})" for action in (legal[0], legal[-1]))
            return f"type an action, {ends}, and enter: {self.typed}"
        listed = [
            f"{action}: {self.world.action_name(action)}".removesuffix(f": {action}")
            for action in legal
            if action not in self.arrows.values()
        ]
        return "    ".join([*["arrow keys: move"] * bool(self.arrows), *listed, "esc: quit"])


def play(world: Any, *, seed: int = 0) -> Scorecard:
    """Walk a world by the keyboard, in a window, until it is closed."""
    game = Game(world, seed)
    with views.Window(f"tabrl: {game.world.name}") as window:
        while not window.closed:
            window.show(views.picture(game.world, agent_at=game.state), game.caption)
            while not (keys := window.keys()) and not window.closed:
                window.wait(0.02)
            for key in keys:
                game.press(key)
    game.stepper.close()
    return game.card
