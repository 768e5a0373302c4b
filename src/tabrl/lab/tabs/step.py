"""The Step tab: one run, move by move."""

from typing import ClassVar

from nicegui import ui

from tabrl import views
from tabrl.lab.charts import Plot
from tabrl.lab.desk import Desk
from tabrl.lab.state import stepping
from tabrl.lab.state.stepping import Moment
from tabrl.lab.tabs import player
from tabrl.lab.tabs.base import Draw, Panes, Tab
from tabrl.lab.tabs.explanation import Explanation
from tabrl.lab.widgets import Board, Figures, box, button, follow, named, select, toggle
from tabrl.model import MDP

LAYERS = {
    "q": "Q wedges",
    "values": "Values",
    "policy": "Policy",
    "visits": "Visits",
    "traces": "Traces",
    "error": "Error",
    "table": "Table",
}
FIRST_EPISODES = 10  # that the chart has room for from the start
MOST_BUTTONS = 6  # with more actions than this, steering is by a list


class StepTab(Tab):
    keys: ClassVar = player.KEYS | {"Arrows": "steer the agent", "L": "the next layer"}

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._world: MDP | None = None
        self._charted: object = None
        with Panes() as self._panes:
            with box("card stack world"):
                with box("bar"):
                    self._layers = toggle("Layer", LAYERS, lambda layer: desk.choose(layer=layer))
                    self._steering = box("bar steering")
                self._board = Board("step board", "The world, with what the agent has learned")
                self._table = ui.table(rows=[], columns=[], row_key="0").classes("grow scrolls")
                named(self._table, "table").props("dense flat virtual-scroll hide-bottom")
                with box("bar"):
                    self._player = player.Player(desk)
                    self._timeline = player.Timeline("Episode", self._go_to)
            with box("card stack progress"):
                self._figures = Figures()
                self._returns = Plot("returns")
            self._explanation = Explanation()

    def prepare(self) -> Draw:
        session = self.desk.session
        moment = stepping.moment(session, session.choices.layer)
        self.figure, self.result = moment.picture, moment.result
        charted = session.truth, session.run.stepper.episodes, moment.figures["last return"]
        chart = None if charted == self._charted else stepping.chart_of(moment, session.truth)

        def draw() -> None:
            self._draw(moment)
            if chart:
                self._charted = charted
                title = "Return" + f" (mean of {chart.window:,})" * (chart.window > 1)
                self._returns.show(chart, title, "episode", x_end=max(session.run.stepper.episodes, FIRST_EPISODES))

        return draw

    def press(self, key: str) -> None:
        arrows = views.arrow_keys(self._world) if self._world else {}
        if key in arrows:
            self._steer(arrows[key])
        elif key == "l" and self._layers.value:
            offered = list(self._layers.options)
            self._layers.value = offered[(offered.index(self._layers.value) + 1) % len(offered)]
        else:
            self._player.press(key)

    def tick(self) -> float:
        return self._player.tick()

    def _draw(self, moment: Moment) -> None:
        run = self.desk.session.run
        follow(self._layers, moment.layer, {name: LAYERS[name] for name in stepping.layers_of(run)})
        self._board.visible, self._table.visible = moment.layer != "table", moment.layer == "table"
        if moment.layer == "table":
            self._show_table(*stepping.table_of(run))
        else:
            self._board.show(moment.picture)
        self._panes.show(run.world)
        self._show_steering(run.world)
        self._player.show()
        self._timeline.show(run.stepper.episodes, run.settings.budget)
        self._figures.show(moment.figures)
        self._explanation.show(run, moment)

    def _show_table(self, titles: list[str], rows: list[list[str]]) -> None:
        self._table.columns = [{"name": str(i), "field": str(i), "label": title} for i, title in enumerate(titles)]
        self._table.rows = [{str(i): cell for i, cell in enumerate(row)} for row in rows]

    def _show_steering(self, world: MDP) -> None:
        if world is self._world:
            return
        self._world, names = world, {action: world.action_name(action) for action in range(world.n_actions)}
        with self._steering.clear():
            if len(names) > MOST_BUTTONS:
                actions = select("Steer", names, self._steer)
                actions.on("popup-show", lambda: follow(actions, None))  # so that an action can be taken twice
                return
            ui.label("Steer").classes("faint")
            for action, name in names.items():
                button(name, None, lambda action=action: self._steer(action))

    def _steer(self, action: int) -> None:
        self._player.pause_for(lambda run: run.steer(action))

    def _go_to(self, episodes: int) -> None:
        self._player.pause_for(lambda run: run.go_to(episodes))
