"""Registers the catalogue with Gymnasium as soon as both are imported, in either order.

Gymnasium has no plug-in mechanism, and importing it here would slow every command. So we watch for its import.
"""

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

lazy from tabrl.worlds.registry import catalogue


def install() -> None:
    if "gymnasium" in sys.modules:
        _register()
    else:
        sys.meta_path.insert(0, _Watcher())


def _register() -> None:
    for entry in catalogue():
        entry.offer_to_gymnasium()


class _Watcher:
    """An import finder that finds nothing of its own, and only adds a last step to loading Gymnasium."""

    asking_others = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium" or self.asking_others:
            return None
        self.asking_others = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.asking_others = False
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                if module.__name__ == name:  # a frozen program has one loader for all its modules
                    _register()

            vars(spec.loader)["exec_module"] = load_and_register
        return spec
