"""The book's scripts, and the names that they go by."""

import ast
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType

from tabrl.errors import InputError

FOLDER = Path(__file__).parent / "scripts"
KINDS = ("figure", "example", "exercise")
IN_TITLE = re.compile(r"(figure|example|exercise) (\d+\.\d+)")
AS_TYPED = re.compile(r"(figure|fig|example|ex|exercise)?[-_. ]*(\d+)[._](\d+)")


@dataclass(frozen=True)
class Script:
    """A file with a function `draw(page)`. Its docstring opens with a title: "Figure 8.2 (Example 8.1): ..."."""

    path: Path

    @property
    def id(self) -> str:
        """6.3 for figure_6_3.py, example-6.6 for example_6_6.py, and four-by-three for four_by_three.py."""
        return re.sub(r"(?<=\d)_(?=\d)", ".", self.path.stem).removeprefix("figure_").replace("_", "-")

    @cached_property
    def source(self) -> str:
        return self.path.read_text(encoding="utf-8-sig")

    @property
    def sources(self) -> dict[str, str]:
        """Its own text, and that of each shared file that it imports."""
        imported = re.findall(r"book\.shared\.(\w+)", self.source)
        shared = [path for path in FOLDER.with_name("shared").iterdir() if path.stem in imported]
        return {self.path.name: self.source} | {f"shared/{path.name}": Script(path).source for path in sorted(shared)}

    @property
    def title(self) -> str:
        return self.docstring.partition("\n")[0].rstrip(". ") or self.id

    @property
    def description(self) -> str:
        return " ".join(self.docstring.partition("\n")[2].split())

    @property
    def names(self) -> list[tuple[str, str]]:
        """What the book calls it, as in [("figure", "8.2"), ("example", "8.1")]."""
        return IN_TITLE.findall(self.title.partition(":")[0].lower())

    @property
    def chapter(self) -> str | None:
        return match[2] if (match := AS_TYPED.fullmatch(self.id)) else None

    def load(self) -> ModuleType:
        """Run the file afresh."""
        module = ModuleType(f"book_script_{self.path.stem}")
        module.__file__, sys.modules[module.__name__] = str(self.path), module
        exec(compile(self.source, self.path, "exec"), vars(module))
        return module

    @cached_property
    def docstring(self) -> str:
        return ast.get_docstring(ast.parse(self.source)) or ""


@cache
def contents() -> list[Script]:
    """Every script, chapter by chapter."""
    scripts = [Script(path) for path in FOLDER.glob("[!_]*.py")]
    return sorted(scripts, key=lambda script: reading_order(script.id))


def reading_order(id: str) -> tuple[float, int, int, str]:
    if match := AS_TYPED.fullmatch(id):
        return int(match[2]), KINDS.index(_kind(match[1] or "figure")), int(match[3]), id
    return float("inf"), 0, 0, id


def find_scripts(names: Iterable[object]) -> list[Script]:
    """The scripts that the names stand for, each once; all of them if there are no names."""
    words: list[str] = []
    for name in map(str, names):  # a shell splits "Example 6.2" in two
        words.append(f"{words.pop()} {name}" if words and _kind(words[-1].lower()) else name)
    scripts = list(dict.fromkeys(*_named(word) for word in words)) or contents()
    if len({script.id for script in scripts}) < len(scripts):
        raise InputError("Two of these scripts have the same name, and so would their pictures. Rename one.")
    return scripts


def _named(name: str) -> list[Script]:
    if name.lower().endswith(".py"):
        return [_readable(Script(Path(name)))]
    word = name.strip().lower()
    if match := AS_TYPED.fullmatch(word):
        # A bare number is the figure or, where no figure has it, the example or the exercise.
        wanted = [(kind, f"{match[2]}.{match[3]}") for kind in KINDS if kind.startswith(match[1] or "")]
        found = [script for each in wanted for script in contents() if each in script.names][:1]
    else:
        found = [script for script in contents() if word in (script.id, script.chapter)]
    if not found:
        raise InputError(
            f'The book has no "{name}" to draw. Name one such as 6.3 or example-6.6, or a chapter such as 6; '
            "`tabrl book --list` shows them all."
        )
    return found


def _readable(script: Script) -> Script:
    """Refuse a user's script now, not after other figures are drawn."""
    try:
        ast.parse(script.source)
    except SyntaxError as error:
        raise InputError(f"{script.path}, line {error.lineno or 1}: {error.msg}.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {script.path}. Give the name of a Python file, saved as UTF-8.") from error
    return script


def _kind(word: str) -> str:
    """The kind that "fig", "ex" or a whole word stands for; empty for any other word."""
    return {"fig": "figure", "ex": "example"}.get(word, word if word in KINDS else "")
