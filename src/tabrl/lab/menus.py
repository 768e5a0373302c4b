"""The buttons at the top right: repeat, load, download and keys."""

from collections.abc import Callable, Mapping
from pathlib import Path

from nicegui import events, ui

from tabrl import worlds
from tabrl.lab.desk import Desk
from tabrl.lab.state import files
from tabrl.lab.state.limits import MOST_UPLOAD_BYTES
from tabrl.lab.tabs.base import Tab
from tabrl.lab.widgets import box, button, named
from tabrl.model import MDP


class Menus:
    def __init__(self, desk: Desk, tabs: Mapping[str, Tab]) -> None:
        self.desk = desk
        suffixes = ",".join([*files.WORLD_SUFFIXES, files.RESULT_SUFFIX])
        self._upload = ui.upload(auto_upload=True, max_file_size=MOST_UPLOAD_BYTES, on_upload=self._load)
        self._upload.props(f"accept={suffixes}").classes("unseen").on_rejected(self._reject)
        pick = f"() => getElement({self._upload.id}).$refs.qRef.pickFiles()"
        button("Load", "upload", None, "Load a world or a result").on("click", js_handler=pick)
        self._downloads = button("Download", "download", None)
        self._downloads.enabled = False  # until something is shown
        with self._downloads, ui.menu():
            ui.menu_item("World file", self._download_world)
            self._result = ui.menu_item("Result (.npz)", self._download_result)
            ui.menu_item("Figure (.png)", lambda: self._download_figure("png"))
            ui.menu_item("Figure (.svg)", lambda: self._download_figure("svg"))
        self.help = self._help(tabs)
        button("Keys", "keyboard", self.help.open, "Show the keys (?)")

    def show(self, tab: Tab, world: MDP) -> None:
        self._tab, self._world = tab, world
        self._downloads.enabled, self._result.enabled = True, tab.result is not None

    def _help(self, tabs: Mapping[str, Tab]) -> ui.dialog:
        anywhere = {"1 to 4": "change tab", "Tab": "reach any control", "?": "this list"}
        with ui.dialog() as dialog, named(box("card keys"), "keys"):
            for title, keys in {"anywhere": anywhere, **{name: tab.keys for name, tab in tabs.items()}}.items():
                if keys:
                    ui.label(title.capitalize()).classes("heading")
                for key, meaning in keys.items():
                    ui.label(key).classes("formula")
                    ui.label(meaning)
        return dialog

    async def _load(self, event: events.UploadEventArguments) -> None:
        name, content, desk = event.file.name, await event.file.read(), self.desk
        self._upload.reset()
        if name.lower().endswith(files.RESULT_SUFFIX):
            desk.do(lambda: desk.comparer.load(desk.session, name, files.read_result(name, content)))
        else:
            desk.do(lambda: desk.session.choose_world(files.read_world(name, content)))

    def _reject(self) -> None:
        kinds = f"a grid ({', '.join(files.WORLD_SUFFIXES)}) or a result ({files.RESULT_SUFFIX})"
        self.desk.complain(f"That file was not loaded. Choose {kinds}, of at most {MOST_UPLOAD_BYTES // 10**6} MB.")

    async def _download_world(self) -> None:
        world = self._world
        await self._download(
            files.WORLD_FILE if world.grid else "world.npz", lambda path: worlds.save_world(world, path)
        )

    async def _download_result(self) -> None:
        if result := self._tab.result:
            await self._download("result.npz", result.save)

    async def _download_figure(self, suffix: str) -> None:
        if subject := self._tab.figure:
            await self._download(f"figure.{suffix}", lambda path: files.save_figure(subject, path))

    async def _download(self, name: str, write: Callable[[Path], object]) -> None:
        if content := await self.desk.worker.attempt(lambda: files.written(name, write)):
            ui.download.content(content, name)
