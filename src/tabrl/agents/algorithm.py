"""The one door for algorithms, built in or not: `@algorithm` on an update rule."""

import inspect
import sys
import textwrap
import typing
from annotationlib import ForwardRef
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from types import CodeType, FunctionType
from typing import Any

lazy from rich.console import Group, RenderableType
lazy from rich.syntax import Syntax
lazy from rich.text import Text

from tabrl.agents.memory import Sizes, Table
from tabrl.agents.options import Option, spelled
from tabrl.errors import InputError
from tabrl.kernel.compiler import is_compilable
from tabrl.kernel.fingerprint import fingerprint, is_tabrl, reached, source_fingerprint
from tabrl.signatures import parameters_of
from tabrl.words import listed

type Rule = Callable[..., None]
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

declared: dict[str, Algorithm] = {}  # users' algorithms by name, the latest of each


@dataclass(frozen=True)
class Parameter:
    """A rule's argument with a default: an option that users can set."""

    default: Any
    option: Option

    def settle(self, name: str, given: object) -> bool | int | float | str:
        """The checked value, in a form that JSON can hold."""
        value = self.option.read(name, given, type(self.default))
        return spelled(value) if isinstance(value, IntEnum) else value

    def describe(self, name: str) -> str:
        kind = type(self.default)
        meaning = listed(map(spelled, kind), "or") if issubclass(kind, IntEnum) else self.option.help
        return f"--{spelled(name)} {spelled(self.settle(name, self.default))}  {meaning}".rstrip()

    def argument(self, name: str, settled: object) -> bool | int | float:
        value = self.option.read(name, settled, type(self.default))
        return int(value) if isinstance(value, IntEnum) else value


@dataclass(frozen=True)
class Memory:
    """A rule's argument with no default: something that each run remembers."""

    allocate: Callable[[Sizes], Any]
    kind: type | None  # None for a plain table


@dataclass(frozen=True, eq=False, repr=False)
class Algorithm:
    """An update rule, with what the engine must know about it."""

    name: str
    rule: Rule
    on_policy: bool = False
    predicts: bool = False
    exploring_starts: bool = False
    defaults: Mapping[str, object] = frozendict()
    check: Callable[[Mapping[str, object]], None] | None = None

    @cached_property
    def extras(self) -> dict[str, Parameter | Memory]:
        """The rule's arguments after `agent` and `step`."""
        arguments = parameters_of(self.rule)
        if len(arguments) < 2 or any(argument.kind != argument.POSITIONAL_OR_KEYWORD for argument in arguments):
            raise InputError(f"{self.place}: a rule takes (agent, step), then any tables and options, with no *.")
        return {argument.name: self._read_extra(argument) for argument in arguments[2:]}

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {name: extra for name, extra in self.extras.items() if isinstance(extra, Parameter)}

    @property
    def built_in(self) -> bool:
        return self.rule.__module__.startswith("tabrl.agents.")

    @property
    def place(self) -> str:
        return f"{self.rule.__code__.co_filename}, line {self.rule.__code__.co_firstlineno}"

    @property
    def summary(self) -> str:
        return " ".join(self._description.partition("\n\n")[0].split())

    @property
    def formula(self) -> str:
        """The first paragraph of its description that has an equals sign."""
        return next((textwrap.dedent(text) for text in self._description.split("\n\n") if "=" in text), "")

    @property
    def source(self) -> str:
        """A built-in's whole file, or a user's function."""
        try:
            return inspect.getsource(sys.modules[self.rule.__module__] if self.built_in else self.rule)
        except OSError:  # it was typed at a prompt
            return ""

    def fingerprint(self) -> str:
        """Changes when a user's rule, or a helper or constant that it uses, is edited. Empty for a built-in."""
        if self.built_in:
            return ""
        return fingerprint(self.rule, self.predicts, self.exploring_starts, skip=is_tabrl)

    def wording(self) -> str:
        """This Python's version, and a fingerprint of a user's source that other versions can compare with."""
        source = not self.built_in and source_fingerprint(self.rule, skip=is_tabrl)
        return f"{PYTHON} {source}" if source else ""

    def is_same(self, fingerprint: str, wording: str) -> bool:
        """Whether this is the rule that gave these. Bytecode decides where it can, as a file may be newer than it."""
        python, _, source = wording.partition(" ")
        return fingerprint == self.fingerprint() or (python != PYTHON and self.wording() == f"{PYTHON} {source}")

    def words(self) -> frozenset[str]:
        """The names in the rule and its helpers. They show what it needs, such as `next_action`."""
        return (_words_of_built_in if self.built_in else _words)(self.rule)

    def to_dict(self) -> dict[str, Any]:
        options = {name: each.settle(name, each.default) for name, each in self.parameters.items()}
        return {"name": self.name, "summary": self.summary, "formula": self.formula, "options": options}

    def __rich__(self) -> RenderableType:
        options = (Text(each.describe(name)) for name, each in self.parameters.items())
        return Group(Syntax(self.source, "python", theme="ansi_light", word_wrap=True), *options)

    def __repr__(self) -> str:
        return f"<Algorithm {self.name}>"

    @property
    def _description(self) -> str:
        file_text = self.rule.__globals__.get("__doc__") if self.rule.__module__ != "__main__" else None
        return inspect.cleandoc(self.rule.__doc__ or file_text or "")

    def _type_of(self, argument: inspect.Parameter) -> Any:
        hint = argument.annotation
        try:
            hint = ForwardRef(hint, owner=self.rule) if isinstance(hint, str) else hint
            hint = hint.evaluate() if isinstance(hint, ForwardRef) else hint
            return hint.__value__ if isinstance(hint, typing.TypeAliasType) else hint
        except Exception as error:  # Python runs an annotation only now
            raise InputError(f"{self.place}: the type of {argument.name} cannot be read: {error}.") from error

    def _read_extra(self, argument: inspect.Parameter) -> Parameter | Memory:
        hint, default = self._type_of(argument), argument.default
        kind, *notes = typing.get_args(hint) if typing.get_origin(hint) is typing.Annotated else (hint,)
        if default is not argument.empty:
            if not isinstance(default, int | float):
                raise InputError(f"{self.place}: the default of {argument.name} must be a number, True or False.")
            option = next((note for note in notes if isinstance(note, Option)), Option())
            whole = kind is int or isinstance(default, bool | IntEnum)
            return Parameter(default if whole or hint is argument.empty else float(default), option)
        if hasattr(kind, "allocate"):
            return Memory(kind.allocate, kind)
        if hint is argument.empty or (notes and isinstance(notes[0], FunctionType)):
            return Memory(notes[0] if notes else typing.get_args(Table)[1], None)
        raise InputError(f"{self.place}: give {argument.name} a default to make it an option, or the type Table.")


def _words(rule: Rule) -> frozenset[str]:
    parts = list(reached(rule, skip=is_compilable))
    called = frozenset(part.__name__ for part in parts if isinstance(part, FunctionType))
    return called | {*part.co_names for part in parts if isinstance(part, CodeType)}


_words_of_built_in = cache(_words)  # a user's helpers can be redefined at any time


def algorithm(
    name: str,
    *,
    on_policy: bool = False,
    predicts: bool = False,
    exploring_starts: bool = False,
    check: Callable[[Mapping[str, object]], None] | None = None,
    **defaults: object,
) -> Callable[[Rule], Algorithm]:
    """Make an algorithm of a function `rule(agent, step, ...)`, which is called after every step.

    Further arguments with a default are options. Those without are tables, or whatever memory their type names.

    on_policy: it learns the values of the policy that it follows, so reports show the best ε-greedy policy too.
    predicts: it learns the state values of a given policy.
    exploring_starts: each episode starts from a random state and action.
    check: given the options, raises InputError if they make no sense together.
    defaults: its own defaults for common options, such as `alpha="1/n"`.
    """
    if not isinstance(name, str):
        raise InputError('Give the algorithm a name: @algorithm("my-rule").')

    def declare(rule: Rule) -> Algorithm:
        made = Algorithm(name, rule, on_policy, predicts, exploring_starts, defaults, check)
        if not made.built_in:
            declared[name] = made
        return made

    return declare
