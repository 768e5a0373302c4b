"""Value and policy iteration, a sweep at a time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tabrl import views
from tabrl.lab.state.limits import MOST_POINTS
from tabrl.planning import Solution, solve
from tabrl.planning.history import Sweep
from tabrl.training.terms import shown
from tabrl.views.sheets import sheet_for
from tabrl.words import number

MOST_TERMS = 4  # outcomes that are written out for one action
MOST_ACTIONS = 12


@dataclass(frozen=True)
class Lookahead:
    """One action's worth, a step ahead of a sweep's values."""

    action: str
    arithmetic: str
    value: str
    best: bool


class Sweeps:
    """A method's whole course, with a place in it and a state to look at."""

    def __init__(self, best: Solution, method: str) -> None:
        self.best, self.world, self.method = best, best.world, method
        self.history = solve(best.world, best.gamma, method=method, history=True).history
        self.last = len(self.history) - 1
        self.index, self._sheet = 0, sheet_for(best.world)
        self.state = int(best.world.start.argmax())
        self.unit = "sweep" if method == "value-iteration" else "improvement"

    @property
    def sweep(self) -> Sweep:
        return self.history[self.index]

    def go_to(self, index: int) -> None:
        self.index = min(max(index, 0), self.last)

    def look_at(self, cell: tuple[int, int]) -> None:
        """A cell of the picture. One with no move to make is ignored."""
        sheet = self._sheet
        if 0 <= cell[0] < sheet.layout.rows and 0 <= cell[1] < sheet.layout.columns:
            state = int(sheet.states[cell[0] * sheet.layout.columns + cell[1]])
            self.state = state if state >= 0 and self.world.legal[state].any() else self.state

    def look_aside(self, down: int, right: int) -> None:
        sheet = self._sheet
        for cell in sheet.cells_of(np.array([self.state])):
            row, column = sheet.layout.position(cell)
            self.look_at((row + down, column + right))

    def picture(self, layer: str) -> views.Picture:
        sweep, world = self.sweep, self.world
        exact = {"q": self.best.q, "layer": "q"} if layer == "q" else {"values": self.best.values}
        low, high = views.scale_holding(0.0, world, **exact)
        outcomes = (*self._outcomes(action)[:MOST_TERMS] for action in self._actions())
        return views.picture(
            world,
            q=sweep.q if layer == "q" else None,
            values=sweep.values,
            policy=sweep.greedy_actions if self.method == "value-iteration" else sweep.policy,
            layer=layer,
            scale=(0, high - low) if layer == "error" else (low, high),
            exact=self.best if layer == "error" else None,
            read=sorted({state for _, state, _, ended in outcomes if not ended} - {self.state}),
            written=[self.state],
        )

    def figures(self) -> dict[str, str]:
        return {
            f"{self.unit}s": f"{self.index:,} of {self.last:,}",
            "largest change": number(self.sweep.change),
            "largest error": number(self.errors[self.index]),
        }

    @cached_property
    def errors(self) -> list[float]:
        """For each sweep, how far the worst value in the picture is from the exact one."""
        exact = views.picture(self.world, values=self.best.values)
        states = exact.sheet.states[np.isfinite(exact.numbers)]
        return [float(abs(each.values[states] - self.best.values[states]).max(initial=0)) for each in self.history]

    def chart(self) -> views.Chart:
        """Up to the present sweep, on axes that hold the whole course."""
        errors = np.array(self.errors[: self.index + 1])
        chart = views.chart({"largest error": errors}, x=np.arange(len(errors)), window=1, points=MOST_POINTS)
        return replace(chart, y_range=(0, 1.05 * max(filter(np.isfinite, self.errors), default=0) or 1))

    def title(self) -> str:
        count = int(self.world.legal[self.state].sum())
        some = f": the best {MOST_ACTIONS} of {count:,} actions" * (count > MOST_ACTIONS)
        return f"Looking one step ahead from {self.world.state_name(self.state)}{some}"

    def lookaheads(self) -> list[Lookahead]:
        sweep, state = self.sweep, self.state
        return [
            Lookahead(
                self.world.action_name(action),
                self._arithmetic(action),
                shown(sweep.q[state, action]),
                bool(sweep.greedy_actions[state, action]),
            )
            for action in self._actions()
        ]

    def conclusion(self) -> str:
        """What the next sweep makes of the lookaheads."""
        state, now = self.state, self.sweep
        name = self.world.state_name(state)
        if self.index == self.last:
            return f"It has settled: V({name}) = {shown(now.values[state])}."
        after = self.history[self.index + 1]
        if self.method == "value-iteration":
            change = f"{shown(now.values[state])} → {shown(after.values[state])}"
            return f"The next sweep takes the largest: V({name}) goes {change}."
        old, new = (self.world.action_name(each.policy[state]) for each in (now, after))
        return f'The next policy still takes "{old}".' if old == new else f'The next policy takes "{new}", not "{old}".'

    def _actions(self) -> list[int]:
        """The legal ones in order or, where they are too many to write out, the best."""
        legal = np.flatnonzero(self.world.legal[self.state]).tolist()
        best = sorted(legal, key=lambda action: -self.sweep.q[self.state, action])
        return legal if len(legal) <= MOST_ACTIONS else best[:MOST_ACTIONS]

    def _outcomes(self, action: int) -> list[tuple[float, int, float, bool]]:
        """The likeliest first, since only a few are written out."""
        return sorted(self.world.outcomes(self.state, action), key=lambda outcome: -outcome[0])

    def _arithmetic(self, action: int) -> str:
        outcomes, terms = self._outcomes(action), []
        for chance, state, reward, ended in outcomes[:MOST_TERMS]:
            target = shown(reward) if ended else f"{shown(reward)} + {self.best.gamma:g} × {self._value(state)}"
            terms.append(target if len(outcomes) == 1 else f"{chance:.3g} × ({target})")
        more = len(outcomes) - len(terms)
        return "\n+ ".join([*terms, *[f"{more:,} more"] * (more > 0)])

    def _value(self, state: int) -> str:
        value = self.sweep.values[state]
        return f"({shown(value)})" if value < 0 else shown(value)
