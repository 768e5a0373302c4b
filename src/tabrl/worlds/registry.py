"""The catalogue of built-in worlds. A file in builtin/ joins it by decorating a function."""

import importlib
import inspect
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.checks import brief, whole
from tabrl.worlds import builtin
from tabrl.worlds.grids import Grid
from tabrl.worlds.options import check_options, defaults_of


@dataclass(frozen=True)
class Entry:
    name: str
    summary: str
    make: Callable[..., MDP | Grid]

    @cached_property
    def options(self) -> dict[str, Any]:
        """Each of the world's own options, with its default."""
        return defaults_of(self.make)

    def made_with(self, options: dict[str, Any]) -> MDP | Grid:
        """The world, once the options are seen to be of the right kinds. `make` has only their ranges to check."""
        check_options(self.name, options, self.options)
        kinds = inspect.get_annotations(self.make)
        changed = [name for name, value in options.items() if value is not self.options[name]]
        counts = {name: whole(name, options[name]) for name in changed if kinds.get(name) in (int, "int")}
        if not isinstance(made := self.make(**options | counts), MDP | Grid):
            raise InputError(f"The function registered as {self.name} must return a Grid or an MDP, not {brief(made)}.")
        return made

    @property
    def gymnasium_id(self) -> str:
        return f"tabrl/{self.name.title().replace('-', '')}-v0"

    def offer_to_gymnasium(self) -> None:
        """Register it with Gymnasium, if that has been imported."""
        gymnasium = sys.modules.get("gymnasium")
        if gymnasium and self.gymnasium_id not in gymnasium.registry:
            gymnasium.register(self.gymnasium_id, "tabrl.worlds.gym.outward:WorldEnv", kwargs={"world": self.name})


_entries: dict[str, Entry] = {}


def register[Maker: Callable[..., MDP | Grid]](name: str) -> Callable[[Maker], Maker]:
    """List a function that makes a world. Its parameters are the options, and its docstring opens with the summary."""

    name = standard_name(name)

    def add(make: Maker) -> Maker:
        _entries[name] = Entry(name, (inspect.getdoc(make) or "").partition("\n")[0], make)
        _entries[name].offer_to_gymnasium()
        return make

    return add


def standard_name(name: str) -> str:
    """Case does not matter, and nor does the mark between words."""
    return name.lower().replace("_", "-").replace(" ", "-")


def catalogue() -> list[Entry]:
    """Every built-in world, by name."""
    return [entry for _, entry in sorted(entries().items())]


@cache
def entries() -> dict[str, Entry]:
    for module in pkgutil.iter_modules(builtin.__path__):
        importlib.import_module(f"{builtin.__name__}.{module.name}")
    return _entries
