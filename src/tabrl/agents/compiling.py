"""Making a rule, and the plain functions that it calls, ready for the compiler."""

import inspect
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from numba.extending import is_jitted

from tabrl.agents.algorithm import Algorithm, Rule
from tabrl.errors import InputError
from tabrl.kernel import checked
from tabrl.kernel.compiler import is_compilable
from tabrl.kernel.fingerprint import home_of, is_library, is_tabrl, names_in, reached


def compilable(rule: Rule, *, allocates: bool) -> Rule:
    """A checked copy of the rule and its helpers. A compiler keeps what it has seen, so each edit needs a new copy."""
    copies: dict[object, FunctionType] = {}

    def copy(thing: Any) -> Any:
        if isinstance(thing, ModuleType) and not (is_library(thing) or is_tabrl(thing)):
            return _stand_in(thing, [name for name in mentioned if name in vars(thing)], copy)
        thing = thing.py_func if is_jitted(thing) else thing
        if not isinstance(thing, FunctionType) or is_library(thing) or is_compilable(thing):
            return thing
        if thing not in copies:
            namespace = {"__name__": __name__}  # cached code imports this module when it is loaded
            cells = tuple(CellType() for _ in thing.__closure__ or ())
            code, defaults = _without_keyword_only(thing)
            copies[thing] = FunctionType(code, namespace, thing.__name__, defaults, cells)
            checked(copies[thing], error_model="python", _nrt=allocates)
            outer = thing.__globals__
            namespace |= {name: copy(outer[name]) for name in names_in(code) if name in outer}
            for cell, original in zip(cells, thing.__closure__ or (), strict=True):
                cell.cell_contents = copy(original.cell_contents)
        return copies[thing]

    mentioned = {*part.co_names for part in reached(rule) if isinstance(part, CodeType)}
    return copy(rule)  # type: ignore[no-any-return]


def _without_keyword_only(function: FunctionType) -> tuple[CodeType, tuple[Any, ...] | None]:
    """Its code and defaults, with the arguments after a bare * made ordinary ones, which Numba understands."""
    code, defaults, given = function.__code__, function.__defaults__ or (), function.__kwdefaults__ or {}
    if code.co_kwonlyargcount and code.co_flags & inspect.CO_VARARGS:
        place = f"{code.co_filename}, line {code.co_firstlineno}"
        raise InputError(f"{place}: {function.__name__} cannot be compiled with arguments after its *args.")
    count = code.co_argcount + code.co_kwonlyargcount
    for name in code.co_varnames[code.co_argcount : count]:
        if defaults or name in given:
            defaults += (given.get(name),)
    return code.replace(co_argcount=count, co_kwonlyargcount=0), defaults or None


def _stand_in(module: ModuleType, names: list[str], copy: Callable[[Any], Any]) -> ModuleType:
    """A user's own module, with just the members that the rule mentions."""
    stand_in = ModuleType(module.__name__)
    members = {name: vars(module)[name] for name in names}
    vars(stand_in).update({name: m if isinstance(m, ModuleType) else copy(m) for name, m in members.items()})
    return stand_in


def refuse_other_randomness(algorithm: Algorithm) -> None:
    for home in set(map(home_of, reached(algorithm.rule))):
        if home.startswith(("random", "numpy.random")) or (home == "numpy" and "random" in algorithm.words()):
            raise InputError(
                f"{algorithm.place}: random and np.random would make runs unrepeatable. "
                "Use random_fraction(agent) or random_below(agent, n) from tabrl.agents."
            )
