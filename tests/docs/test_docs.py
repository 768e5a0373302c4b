"""The manual stays true: its code and commands run, the output that it shows is real, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main
from matplotlib import pyplot

import tabrl
from tabrl.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(.*)\n((?s:.*?))^```$", re.MULTILINE)
FOUND_A_FAULT = 1

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.mark.slow
@every_page
def test_code_and_commands_run(page, run, capsys, monkeypatch):
    """A block with a title is a file. One marked `skip` is not run. One marked `output` is part of the last output."""
    monkeypatch.setattr(pyplot, "show", lambda: None)
    namespace, printed = {"__name__": "__main__"}, ""
    for language, info, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title := re.search(r'title="(.+?)"', info):
            Path(title[1]).parent.mkdir(exist_ok=True)
            Path(title[1]).write_text(text, encoding="utf-8")
        elif "output" in info.split():
            for line in text.splitlines():
                assert " ".join(line.split()) in " ".join(printed.split())
        elif language == "python" and "skip" not in info:
            exec(compile(text, f"{page.name} block", "exec"), namespace)
            printed = capsys.readouterr().out
        elif language == "sh" and "skip" not in info:
            printed = ""
            for line in re.findall(r"^(?:tabrl|scripts/run) (.*)", text.replace("\\\n", " "), re.MULTILINE):
                words = shlex.split(line, comments=True)
                status, out, err = run(shlex.join(words))
                assert status == 0 or (status == FOUND_A_FAULT and words[0] in ("doctor", "check")), err
                printed += out
    pyplot.close("all")


@every_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[2:] if f"docs/{page.name}" not in readme] == []


def test_the_reference_names_every_command_and_public_name():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in typer.main.get_command(app).commands if f"`tabrl {name}" not in reference] == []
    assert [name for name in tabrl.__all__ if not re.search(rf"`(tabrl\.)?{name}\b", reference)] == []


def test_every_algorithm_is_listed():
    page = (ROOT / "docs" / "algorithms.md").read_text(encoding="utf-8")
    assert [name for name in tabrl.algorithms() if f"`{name}`" not in page] == []


@pytest.mark.slow
def test_the_example_notebook_runs_and_shows_pictures(tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells[1:]:
        shown = [output for output in cell.outputs if output.get("data", {}).keys() - {"text/plain"}]
        assert len(shown) == 1 or cell.source.startswith("print"), cell.source
