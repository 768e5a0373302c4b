"""The index page. It is made from a list kept beside it, so that drawing one figure again leaves the others listed."""

import json
from functools import cache
from pathlib import Path
from typing import Any

lazy import jinja2
lazy from pygments import highlight
lazy from pygments.formatters import HtmlFormatter
lazy from pygments.lexers import PythonLexer

from tabrl.errors import InputError
from tabrl.experiments.book.contents import reading_order
from tabrl.files import replacing

FORMAT = {"format": "tabrl-book", "version": 1}


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder, self.page, self.list = folder, folder / "index.html", folder / "index.json"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another place.") from error
        self.entries = self._read() if self.page.exists() or self.list.exists() else {}

    def add(self, entry: dict[str, Any]) -> None:
        self.entries[entry["id"]] = entry | {"file": entry["file"] and Path(entry["file"]).name}
        entries = [self.entries[id] for id in sorted(self.entries, key=reading_order)]
        listed, shown = json.dumps(FORMAT | {"figures": entries}, indent=1), _template().render(figures=entries)
        for path, text in ((self.list, listed), (self.page, shown)):
            with replacing(path) as file:
                file.write(text.encode())

    def _read(self) -> dict[str, dict[str, Any]]:
        try:
            kept = json.loads(self.list.read_text(encoding="utf-8-sig"))
            if all(kept[key] == value for key, value in FORMAT.items()):
                return {entry["id"]: entry for entry in kept["figures"]}
        except OSError, ValueError, KeyError, TypeError:
            pass
        raise InputError(
            f"{self.folder} has an index.html or index.json that this tabrl did not write. Choose another folder."
        )


@cache
def _template() -> Any:
    formatter: Any = HtmlFormatter()
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    environment.filters["highlighted"] = cache(lambda source: highlight(source, PythonLexer(), formatter))
    return environment.get_template("index.html.jinja", globals={"code_style": formatter.get_style_defs(".highlight")})
