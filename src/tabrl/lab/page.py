"""One page of the lab. Each has a session of its own, so two never disturb each other."""

import time
from contextlib import suppress
from importlib.resources import files

from fastapi import Request
from nicegui import background_tasks, ui

from tabrl.lab.controls import Controls
from tabrl.lab.desk import Desk
from tabrl.lab.menus import Menus
from tabrl.lab.state.repeating import recipe
from tabrl.lab.tabs.base import Tab
from tabrl.lab.tabs.compare import CompareTab
from tabrl.lab.tabs.paint import PaintTab
from tabrl.lab.tabs.plan import PlanTab
from tabrl.lab.tabs.step import StepTab
from tabrl.lab.widgets import box, button, follow, named, on_edit
from tabrl.views.colours import SERIES

TABS: dict[str, type[Tab]] = {"step": StepTab, "compare": CompareTab, "paint": PaintTab, "plan": PlanTab}
BEAT = 0.02  # seconds between looks at the clock
LONGEST_FRAME = 0.4
COMPILING = "Working. The first use of an algorithm compiles it, just once."
PATIENCE = 0.5  # work that ends sooner shows no progress


async def open_page(request: Request) -> None:
    ui.add_css(files("tabrl.lab").joinpath("lab.css").read_text(encoding="utf-8"))
    ui.add_head_html(f"<script>{files('tabrl.lab').joinpath('lab.js').read_text(encoding='utf-8')}</script>")
    ui.colors(primary=SERIES[0])
    page = Page()
    page.desk.open(request.query_params)
    await ui.context.client.connected()  # a request with no page behind it starts no work
    if not page.desk.worker.closed.is_set():
        background_tasks.create(page.work(), name="lab page")


class Page:
    def __init__(self) -> None:
        self._client = ui.context.client
        self._address = ""  # so that one that was refused stays there to be mended
        self._next_tick = 0.0
        self._last_idle = time.monotonic()
        self._tab = "step"
        with box("lab", "lab") as self._root:
            header = box("header")
            self.desk = Desk()
            self._controls = Controls(self.desk)
            self._tabs = {}
            with ui.tab_panels(animated=False, keep_alive=False).classes("grow") as self._panels:
                for name, kind in TABS.items():
                    with ui.tab_panel(name).classes(f"tab {name}", remove="nicegui-tab-panel"):
                        self._tabs[name] = kind(self.desk)
            self._add_footer()
            self._add_progress()
        with header:
            self._add_header()
        ui.on("key", lambda event: self._press(str(event.args).lower().removeprefix("arrow")))
        ui.timer(BEAT, self._beat)
        self._client.on_delete(self.desk.worker.close)

    async def work(self) -> None:
        try:
            with self._root:
                await self.desk.worker.work(self._draw)
        finally:
            self.desk.worker.close()  # when the server stops, so that no thread trains on

    def _add_header(self) -> None:
        ui.label("tabrl lab").classes("brand")
        with ui.tabs().props("dense no-caps narrow-indicator") as self._switch:
            for name in TABS:
                ui.tab(name, name.capitalize())
        on_edit(self._switch, self._open)
        with box("bar menus"):
            self._menus = Menus(self.desk, self._tabs)

    def _add_footer(self) -> None:
        self._recipe: dict[str, ui.label] = {}
        with box("footer"):
            for name in ("command", "Python"):
                button(name.capitalize(), "content_copy", lambda name=name: self._copy(name), f"Copy the {name}")
                self._recipe[name] = named(ui.label().classes("formula"), name.lower())

    def _add_progress(self) -> None:
        with box("card waiting", "progress").props("role=status") as self._waiting:
            self._doing = ui.label()
            self._bar = ui.linear_progress(show_value=False).props("instant-feedback")
        self._waiting.visible = False

    def _copy(self, name: str) -> None:
        ui.clipboard.write(self._recipe[name].text)
        ui.notify("Copied", timeout=800)

    def _open(self, tab: str) -> None:
        self.desk.playing &= {self._tab, tab} == {"step", "paint"}
        self.desk.choose(tab=tab)

    def _press(self, key: str) -> None:
        numbered = {str(number): name for number, name in enumerate(TABS, 1)}
        if key in numbered:
            self._open(numbered[key])
        elif key == "?":
            self._menus.help.open()
        else:
            self._tabs[self._tab].press(key)

    def _beat(self) -> None:
        desk, now = self.desk, time.monotonic()
        if desk.worker.idle:
            self._last_idle, desk.pace = now, None
            if desk.playing and now >= self._next_tick and self._client.has_socket_connection:
                self._next_tick = now + self._tabs[self._tab].tick()
        self._waiting.visible = now - self._last_idle > PATIENCE
        if self._waiting.visible:
            pace = desk.pace
            self._doing.text = str(pace or COMPILING)
            self._bar.value, self._bar.props["indeterminate"] = round(pace.fraction if pace else 0, 2), not pace

    async def _draw(self) -> None:
        session, worker = self.desk.session, self.desk.worker
        self._show_choices()
        draw = await worker.attempt(self._tabs[self._tab].prepare)
        if worker.closed.is_set() or (draw is None and worker.has_more):
            return
        self._panels.props["data-stale"] = draw is None
        if draw:
            draw()
            self._menus.show(self._tabs[self._tab], session.world)
        repeat = recipe(session, self.desk.comparer.loaded_file(session))
        self._recipe["command"].text, self._recipe["Python"].text = repeat.command or "", repeat.python
        self._last_idle, self._waiting.visible = time.monotonic(), False
        with suppress(TimeoutError):  # wait for the browser, so that a slow one gets fewer frames and not a backlog
            await self._client.run_javascript("true", timeout=LONGEST_FRAME)

    def _show_choices(self) -> None:
        choices = self.desk.session.choices
        self._tab = choices.tab
        follow(self._switch, choices.tab)
        self._panels.value = choices.tab
        self._controls.show(self.desk.session)
        if self._address != (query := choices.to_query()):
            self._address = query
            ui.navigate.history.replace(f"/?{query}" if query else "/")
