"""Finding an algorithm by its name or its file."""

import importlib
import inspect
import pkgutil
import sys
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType

from tabrl.agents import control, prediction
from tabrl.agents.algorithm import Algorithm, Rule, declared
from tabrl.errors import InputError, located, unknown
from tabrl.files import PathLike
from tabrl.kernel.fingerprint import is_tabrl, reached

type AgentLike = Algorithm | Rule | PathLike


@cache
def algorithms() -> dict[str, Algorithm]:
    """The built-in algorithms by name: every one in a file under control/ or prediction/."""
    modules = (
        importlib.import_module(file.name)
        for package in (control, prediction)
        for file in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    )
    return {found.name: found for module in modules for found in _algorithms_in(module)}


def known_algorithms() -> dict[str, Algorithm]:
    """The built-in algorithms, and those that this program has declared."""
    return declared | algorithms()


def find_algorithm(agent: AgentLike) -> Algorithm:
    """A name, a Python file with one `@algorithm`, an algorithm, or a bare update rule."""
    if isinstance(agent, Algorithm):
        return agent
    if isinstance(agent, FunctionType):
        return Algorithm(agent.__name__.replace("_", "-"), agent)
    if str(agent).lower().endswith(".py"):
        return _read_file(Path(str(agent)))
    known = known_algorithms()
    for name in (str(agent), str(agent).lower().replace("_", "-")):
        if name in known:
            return known[name]
    raise unknown("agent", agent, known)


def _read_file(path: Path) -> Algorithm:
    """Run the file afresh, so that an edit takes effect at once."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the name, or see `tabrl agents` for the built-in ones.")
    module = ModuleType(f"rule:{path.stem}")
    module.__file__ = str(path)
    folder, loaded = path.resolve().parent, set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        _finish_lazy_imports(module)
    except SyntaxError as error:
        raise InputError(f"{error.filename or path}, line {error.lineno}: {error.msg}.") from error
    except Exception as error:
        raise InputError(located(error, path)) from error
    finally:
        sys.path.remove(str(folder))
        for name in set(sys.modules) - loaded:  # its neighbours may be edited too
            if Path(getattr(sys.modules[name], "__file__", None) or "").parent == folder:
                del sys.modules[name]
    found = _algorithms_in(module)
    if len(found) != 1:
        raise InputError(f'{path} has {len(found)} algorithms. Put @algorithm("name") on exactly one function.')
    return found[0]


def _finish_lazy_imports(module: ModuleType) -> None:
    """While its folder is on the path: the file's own, and those of the neighbours that its rule calls."""
    inspect.getmembers(module)
    list(reached(*(found.rule for found in _algorithms_in(module)), skip=is_tabrl))


def _algorithms_in(module: ModuleType) -> list[Algorithm]:
    members = vars(module).values()
    return [found for found in members if isinstance(found, Algorithm) and found.rule.__module__ == module.__name__]
