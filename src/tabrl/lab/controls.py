"""The bar of settings. Its worlds, agents and their options come from the catalogues."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from nicegui import ui

from tabrl.agents.options import spelled
from tabrl.lab.desk import Desk
from tabrl.lab.state import offered
from tabrl.lab.state.limits import MOST_AGENTS
from tabrl.lab.state.session import Session
from tabrl.lab.widgets import Entry, Slider, box, follow, select

DECAY = "Type a number, or a decay such as linear:1:0.01"
DIALS = {
    "alpha": ("α step size", 0.01, f"{DECAY}, or 1/n"),
    "gamma": ("γ discount", 0.0, ""),
    "epsilon": ("ε explore", 0.0, DECAY),
}
POLICIES = ["random", "optimal"]
FLAGS = ["false", "true"]
OWN = "your own"


class Dial(ui.element):
    """A slider, with a field for what it cannot reach."""

    def __init__(self, name: str, change: Callable[[Any], object]) -> None:
        super().__init__()
        label, least, hint = DIALS[name]
        with self.classes("dial"):
            self._entry = Entry(label, change, hint)
            self._slider = Slider(name, change, least, 1, 0.01)

    def show(self, value: object) -> None:
        self._entry.show(value)
        if isinstance(value, float):
            self._slider.show(value)


class Choice:
    def __init__(self, label: str, options: list[str], change: Callable[[Any], object]) -> None:
        self._select = select(label, options, change).classes("choice")

    def show(self, value: object) -> None:
        follow(self._select, spelled(value))


class Controls:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        agents = list(offered.agents())
        with box("controls"):
            self._world = select("World", offered.world_names(), self._choose_world).classes("name")
            self._world_box = box("contents")
            self._agent = select("Agent", agents, lambda agent: desk.choose(agent=agent)).classes("name")
            self._agents = select("Agents", agents, lambda names: desk.choose(agents=tuple(names)), multiple=True)
            self._agents.props(f"max-values={MOST_AGENTS}").classes("names")
            self._options_box = box("contents")
        self._agents.visible = False
        self._world_fields: dict[str, Any] = {}
        self._option_fields: dict[str, Any] = {}

    def show(self, session: Session) -> None:
        choices = session.choices
        own = {OWN: f"{session.own_grid.name} (your own)"} if session.own_grid else {}
        names = own | {name: name for name in offered.world_names()}
        follow(self._world, OWN if choices.grid else choices.world, names)
        follow(self._agent, choices.agent)
        follow(self._agents, list(choices.agents))
        self._agent.visible, self._agents.visible = choices.tab in ("step", "paint"), choices.tab == "compare"
        self._world_fields = _shown(session.world_options(), self._world_fields, self._world_box, self._world_field)
        self._option_fields = _shown(session.options(), self._option_fields, self._options_box, self._option_field)

    def _choose_world(self, name: str) -> None:
        self.desk.do(lambda: self.desk.session.choose_world(self.desk.session.own_grid if name == OWN else name))

    def _world_field(self, name: str, value: object) -> Any:
        def change(value: object) -> None:
            self.desk.do(lambda: self.desk.session.set_world_option(name, value))

        label = "World seed" if name == "seed" else _label(name)  # the runs have a seed too
        return Choice(label, FLAGS, change) if isinstance(value, bool) else Entry(label, change)

    def _option_field(self, name: str, value: object) -> Any:
        def change(value: object) -> None:
            self.desk.do(lambda: self.desk.session.set_option(name, value))

        if name in DIALS:
            return Dial(name, change)
        if name == "policy":
            return Choice("Policy", POLICIES, change)
        own = next((each.parameters[name] for each in offered.agents().values() if name in each.parameters), None)
        if own and isinstance(own.default, bool | IntEnum):
            words = FLAGS if isinstance(own.default, bool) else list(map(spelled, type(own.default)))
            return Choice(_label(name), words, change)
        return Entry(_label(name), change, own.option.help if own else "")


def _shown(
    values: dict[str, Any], fields: dict[str, Any], place: ui.element, make: Callable[[str, object], Any]
) -> dict[str, Any]:
    """Fields for the values. They are made afresh only when there are other names, so the focus stays."""
    if list(values) != list(fields):
        with place.clear():
            fields = {name: make(name, value) for name, value in values.items()}
    for name, value in values.items():
        fields[name].show(value)
    return fields


def _label(name: str) -> str:
    if name == "lam":
        return "λ"
    return name if len(name) == 1 else name.replace("_", " ").capitalize()
