"""Saying in plain words why a user's rule fails, and on which line."""

import dis
import linecache
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType

from numba import config
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from tabrl.agents.agent import Agent, Step
from tabrl.agents.algorithm import Algorithm
from tabrl.errors import InputError
from tabrl.kernel.bounds import OUT_OF_RANGE, SlipError
from tabrl.kernel.compiler import is_compilable
from tabrl.kernel.fingerprint import is_library, reached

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
    r"Cannot unify (?:array.* and [^a]|[^a].* and array)": "this is a row, not a number. A table takes [state, action]",
    r"Cannot unify .* for '(\w+)": "{0} holds values of different kinds. Keep it a number throughout",
    r"reflected list": "a list from outside the rule cannot be read. Make it a tuple or a NumPy array",
    r"yield in a closure": "a generator needs square brackets here, as in max([... for a in agent.actions])",
    r"(?s:.*)>>> (\w+)\((.{,80})\)\n": "compiled code cannot apply {0} to ({1})",
    r"": "compiled code cannot do this. Keep to numbers, tables, loops, math and simple NumPy",
}


@contextmanager
def explaining(algorithm: Algorithm) -> Iterator[None]:
    """Turn a failure of a user's rule, in compiling or running, into one plain line."""
    try:
        yield
    except SlipError as error:
        raise InputError(_explain_slip(algorithm, *error.args)) from None
    except COMPILE_ERRORS as error:
        if algorithm.built_in:
            raise
        raise InputError(_explain_refusal(algorithm, str(error))) from error
    except (ArithmeticError, AssertionError, LookupError, NameError, ValueError) as error:
        if algorithm.built_in or isinstance(error, InputError) or config.DISABLE_JIT:  # a debugger wants it as it is
            raise
        # Only plain Python, as in a trace, knows the line.
        frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in _own_files(algorithm)]
        place = _quote(frames[-1].filename, frames[-1].lineno or 0) if frames else algorithm.rule.__code__.co_filename
        raise InputError(f"{place}: {algorithm.name} raised {error!r}.") from error


def _explain_slip(algorithm: Algorithm, file: str, line: str, function: str, complaint: str) -> str:
    if file in _own_files(algorithm):
        message = f"{_quote(file, int(line))}: {complaint}."
    else:
        message = f"{algorithm.rule.__code__.co_filename}: {function} was given an index that is out of range."
    if complaint == OUT_OF_RANGE and algorithm.predicts:
        return f"{message} A predictor's tables have one column, 0."
    if complaint == OUT_OF_RANGE and "next_action" in algorithm.words():
        return f"{message} Note that there is no next_action when step.terminated."
    return message


def _explain_refusal(algorithm: Algorithm, message: str) -> str:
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
    functions = (part for part in reached(algorithm.rule, skip=is_compilable) if isinstance(part, FunctionType))
    return [function for function in functions if not is_library(function) and not is_compilable(function)]


def _own_files(algorithm: Algorithm) -> set[str]:
    return {function.__code__.co_filename for function in _own_functions(algorithm)}


def _quote(file: str, line: int) -> str:
    linecache.checkcache(file)
    code = linecache.getline(file, line).strip()
    return f"{file}, line {line}" + (f" (`{code}`)" if code else "")
