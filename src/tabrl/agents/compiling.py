"""Making a rule ready for the compiler, and saying in plain words why one fails."""

import dis
import linecache
import re
from collections.abc import Iterator
from contextlib import contextmanager
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from numba import config
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from tabrl.agents.agent import Agent, Step
from tabrl.agents.algorithm import Algorithm, Rule
from tabrl.errors import InputError
from tabrl.kernel import checked
from tabrl.kernel.bounds import OutOfRangeError, UnsetError
from tabrl.kernel.compiler import is_compilable
from tabrl.kernel.fingerprint import is_library, names_in, reached

COMPILE_ERRORS = (NumbaError, UnsupportedBytecodeError, NotImplementedError)

# What Numba says, and what it means to the rule's author.
REASONS = {
    r"Unknown attribute '(\w+)' of type Agent": f"the agent has no {{0}}. It has {', '.join(Agent._fields[:8])}",
    r"Unknown attribute '(\w+)' of type Step": f"a step has no {{0}}. It has {', '.join(Step._fields)}",
    r"name '(\w+)' is not defined": "{0} is not defined. Check its spelling, or import it",
    r"Untyped global name '(\w+)'": "{0} is not a number, an array or a plain function",
    r"lowering (?:Agent|Step)\(.*\)\.(\w+) = ": "{0} cannot be assigned to. Keep what changes in a table",
    r"setitem\(readonly": "an array from outside the rule is read-only. Add an argument to get a table for each run",
    r">>> setitem\(.*, array\(\w+, \dd, \w\)\)\n": "one entry cannot hold a whole row. A table takes [state, action]",
    r"[gs]etitem\(.*array.*, (?:float|\w*Tuple\(.*float)": "an index must be a whole number. Use int() or //",
    r"[gs]etitem\(": "that cannot be indexed in this way. A table takes [state, action]",
    r"STORE_GLOBAL|STORE_DEREF": "a rule cannot change a variable outside itself. Keep what changes in a table",
    r"(missing a required argument: '\w+'|too many positional arguments)": "a call has the wrong arguments: {0}",
    r"Unknown attribute '(\w+)' of type (\w+)": "compiled code knows no {0} on this {1}",
    r"Cannot unify .* for '(\w+)": "{0} holds values of different kinds. Keep it a number throughout",
    r"reflected list": "a list from outside the rule cannot be read. Make it a tuple or a NumPy array",
    r"yield in a closure": "a generator needs square brackets here, as in max([... for a in agent.actions])",
    r"(?s:.*)>>> (\w+)\((.{,80})\)\n": "compiled code cannot apply {0} to ({1})",
    r"": "compiled code cannot do this. Keep to numbers, tables, loops, math and simple NumPy",
}


def compilable(rule: Rule, *, allocates: bool) -> Rule:
    """A checked copy of the rule and its helpers. A compiler keeps what it has seen, so each edit needs a new copy."""
    copies: dict[object, FunctionType] = {}

    def copy(thing: Any) -> Any:
        if isinstance(thing, ModuleType) and not is_library(thing) and not thing.__name__.startswith("tabrl"):
            return _stand_in(thing, [name for name in mentioned if name in vars(thing)], copy)
        thing = getattr(thing, "py_func", thing) if hasattr(type(thing), "get_call_template") else thing
        if not isinstance(thing, FunctionType) or is_library(thing) or is_compilable(thing):
            return thing
        if thing not in copies:
            namespace = {"__name__": __name__}  # cached code imports this module when it is loaded
            cells = tuple(CellType() for _ in thing.__closure__ or ())
            copies[thing] = FunctionType(thing.__code__, namespace, thing.__name__, thing.__defaults__, cells)
            checked(copies[thing], error_model="python", _nrt=allocates)
            outer = thing.__globals__
            namespace |= {name: copy(outer[name]) for name in names_in(thing.__code__) if name in outer}
            for cell, original in zip(cells, thing.__closure__ or (), strict=True):
                cell.cell_contents = copy(original.cell_contents)
        return copies[thing]

    mentioned = {name for part in reached(rule) if isinstance(part, CodeType) for name in part.co_names}
    return copy(rule)  # type: ignore[no-any-return]


def _stand_in(module: ModuleType, names: list[str], copy: Any) -> ModuleType:
    """A user's own module, with just the members that the rule mentions."""
    stand_in = ModuleType(module.__name__)
    members = {name: vars(module)[name] for name in names}
    vars(stand_in).update({name: m if isinstance(m, ModuleType) else copy(m) for name, m in members.items()})
    return stand_in


def refuse_other_randomness(algorithm: Algorithm) -> None:
    for part in reached(algorithm.rule):
        home = part.__name__ if isinstance(part, ModuleType) else getattr(part, "__module__", None)
        if str(home).startswith(("random", "numpy.random")) or (home == "numpy" and "random" in algorithm.words()):
            raise InputError(
                f"{algorithm.place}: random and np.random would make runs unrepeatable. "
                "Use random_fraction(agent) or random_below(agent, n) from tabrl.agents."
            )


@contextmanager
def explaining(algorithm: Algorithm) -> Iterator[None]:
    """Turn a failure of a user's rule, in compiling or running, into one plain line."""
    try:
        yield
    except OutOfRangeError as error:
        file, line, function = error.args
        if file in _own_files(algorithm):
            raise InputError(f"{_quote(file, int(line))}: an index is negative or past the end of its table.") from None
        raise InputError(f"{algorithm.place}: {function} was given an index that is out of range.") from None
    except UnsetError as error:
        file, line, variable = error.args
        raise InputError(f"{_quote(file, int(line))}: {variable} has no value yet. Set it in every case.") from None
    except ZeroDivisionError:
        raise InputError(f"{algorithm.place}: {algorithm.name} divided by zero.") from None
    except COMPILE_ERRORS as error:
        if algorithm.built_in:
            raise
        raise InputError(_explain(algorithm, str(error))) from error
    except (ArithmeticError, AssertionError, LookupError, ValueError) as error:
        if algorithm.built_in or isinstance(error, InputError) or config.DISABLE_JIT:  # a debugger wants it as it is
            raise
        raise InputError(f"{algorithm.place}: {algorithm.name} raised {error!r}.") from error


def _explain(algorithm: Algorithm, message: str) -> str:
    message = re.sub(r"\x1b\[[0-9;]*m", "", message)
    places = (
        (match.start(), file, int(match[1]))
        for file in _own_files(algorithm)
        for match in re.finditer(re.escape(re.split(r"[/\\]", file)[-1]) + r'(?:", line | \()(\d+)', message)
    )
    match, reason = next((match, text) for sign, text in REASONS.items() if (match := re.search(sign, message)))
    # Where Numba gives no line, the word that it complains of is looked for.
    uses = (
        (0, function.__code__.co_filename, instruction.positions.lineno)
        for function in _own_functions(algorithm)
        for instruction in dis.get_instructions(function)
        if instruction.opname in ("LOAD_GLOBAL", "STORE_ATTR") and (instruction.argval,) == match.groups()
        if instruction.positions and instruction.positions.lineno
    )
    innermost = min(places, default=None) or next(uses, None)
    place = _quote(*innermost[1:]) if innermost else algorithm.place
    return f"{place} cannot be compiled: {reason.format(*match.groups())}."


def _own_functions(algorithm: Algorithm) -> list[FunctionType]:
    functions = (part for part in reached(algorithm.rule) if isinstance(part, FunctionType))
    return [function for function in functions if not is_library(function) and not is_compilable(function)]


def _own_files(algorithm: Algorithm) -> set[str]:
    return {function.__code__.co_filename for function in _own_functions(algorithm)}


def _quote(file: str, line: int) -> str:
    linecache.checkcache(file)
    code = linecache.getline(file, line).strip()
    return f"{file}, line {line}" + (f" (`{code}`)" if code else "")
