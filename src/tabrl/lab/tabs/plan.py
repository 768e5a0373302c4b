"""The Plan tab: value and policy iteration, sweep by sweep."""

from collections.abc import Callable
from typing import ClassVar

from nicegui import ui

from tabrl.lab.charts import Plot
from tabrl.lab.desk import Desk
from tabrl.lab.state.sweeping import Sweeps
from tabrl.lab.tabs.base import Draw, Panes, Tab
from tabrl.lab.tabs.player import PlayButton, Timeline
from tabrl.lab.widgets import Board, Figures, box, button, follow, named, toggle
from tabrl.views.sheets import DIRECTIONS

METHODS = {
    "value-iteration": (
        "Each sweep backs up every state from the last sweep's values. The model is known, so nothing is sampled.",
        "V(s) ← max over a of Σ p [r + γ V(s')]",
    ),
    "policy-iteration": (
        "Find the exact values of the policy on the map, then make the policy greedy for them. Repeat until it stays.",
        "π(s) ← argmax over a of Σ p [r + γ V(s')]",
    ),
}
LAYERS = {"values": "Values", "q": "Q wedges", "policy": "Policy", "error": "Error"}
SLOWEST, PLAY_SECONDS = 0.6, 15  # the longest for a frame, and for the whole course
FASTEST = 0.1


class PlanTab(Tab):
    keys: ClassVar = {
        "Space": "play or pause",
        "N and B": "the next sweep, or back one",
        "R and E": "the first sweep, or the last",
        "Arrows": "look at another state",
    }

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._sweeps: Sweeps | None = None
        self._layer = "values"
        with Panes() as self._panes:
            with box("card stack world"):
                with box("bar"):
                    names = {method: method.replace("-", " ").capitalize() for method in METHODS}
                    self._methods = toggle("Method", names, lambda method: desk.choose(method=method))
                    self._layers = toggle("Layer", LAYERS, lambda name: desk.do(lambda: setattr(self, "_layer", name)))
                self._board = Board("plan board", "The values and the policy after this sweep")
                self._board.on_cell("pointerdown", lambda cell: self._act(lambda sweeps: sweeps.look_at(cell)))
                self._add_player()
            with box("card stack progress"):
                self._figures = Figures()
                self._errors = Plot("errors")
            self._add_backup()

    def _add_backup(self) -> None:
        with box("card stack side"):
            self._summary = ui.label()
            self._formula = ui.label().classes("formula rule")
            self._title = named(ui.label().classes("heading"), "backup")
            self._lookaheads = box("scrolls lookaheads", "lookaheads").props("tabindex=0")
            self._conclusion = named(ui.label().classes("conclusion"), "conclusion")
            ui.label("Click a state, or use the arrow keys, to see its backup.").classes("faint")

    def _add_player(self) -> None:
        with box("bar"):
            with box("player"):
                button("", "replay", lambda: self.press("r"), "The first sweep (R)")
                button("", "keyboard_arrow_left", lambda: self.press("b"), "Back a sweep (B)")
                self._play = PlayButton(self.desk)
                button("Next", "keyboard_arrow_right", lambda: self.press("n"), "The next sweep (N)")
                button("Last", "last_page", lambda: self.press("e"), "The last sweep (E)")
            self._timeline = Timeline("Sweep", lambda place: self._go(lambda sweeps: place))

    def prepare(self) -> Draw:
        sweeps = self._current()
        layers = {name: title for name, title in LAYERS.items() if name != "q" or sweeps.world.layout}
        layer = self._layer if self._layer in layers else "values"
        picture, chart, lookaheads = sweeps.picture(layer), sweeps.chart(), sweeps.lookaheads()
        self.figure = picture

        def draw() -> None:
            follow(self._methods, sweeps.method)
            follow(self._layers, layer, layers)
            self._panes.show(sweeps.world)
            self._board.show(picture)
            self._play.show()
            self._timeline.show(sweeps.index, sweeps.last)
            self._figures.show(sweeps.figures())
            self._errors.show(chart, "Largest error", sweeps.unit, x_end=sweeps.last)
            self._summary.text, self._formula.text = METHODS[sweeps.method]
            self._title.text = sweeps.title()
            with self._lookaheads.clear():
                for each in lookaheads:
                    with box("lookahead formula" + " updated" * each.best):
                        for text in (each.action, each.arithmetic, f"= {each.value}"):
                            ui.label(text)
            self._conclusion.text = sweeps.conclusion()

        return draw

    def press(self, key: str) -> None:
        places: dict[str, Callable[[Sweeps], int]] = {
            "n": lambda sweeps: sweeps.index + 1,
            "b": lambda sweeps: sweeps.index - 1,
            "r": lambda sweeps: 0,
            "e": lambda sweeps: sweeps.last,
        }
        if key == " ":
            self.desk.toggle_play()
        elif key in DIRECTIONS:
            self._act(lambda sweeps: sweeps.look_aside(*DIRECTIONS[key]))
        elif key in places:
            self._go(places[key])

    def tick(self) -> float:
        share = PLAY_SECONDS / (self._sweeps.last + 1) if self._sweeps else SLOWEST

        def advance() -> None:
            playing, self.desk.playing = self.desk.playing, False  # until the sweeps are known to exist
            sweeps = self._current()
            sweeps.go_to(sweeps.index + max(1, round(FASTEST / share)))
            self.desk.playing = playing and sweeps.index < sweeps.last

        self.desk.worker.do(advance)
        return min(max(share, FASTEST), SLOWEST)

    def _current(self) -> Sweeps:
        session, old = self.desk.session, self._sweeps
        if old and old.best is session.best and old.method == session.choices.method:
            return old
        self._sweeps = Sweeps(session.best, session.choices.method)
        if old and old.world is session.world and old.method == session.choices.method:  # only γ has changed
            self._sweeps.go_to(old.index)
            self._sweeps.state = old.state
        return self._sweeps

    def _act(self, act: Callable[[Sweeps], object]) -> None:
        self.desk.do(lambda: act(self._current()))

    def _go(self, place: Callable[[Sweeps], int]) -> None:
        self.desk.playing = False
        self._act(lambda sweeps: sweeps.go_to(place(sweeps)))
