"""The package as users get it: installed in an empty environment, and run from elsewhere."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PROGRAM = """
import gymnasium, numpy
env, q = gymnasium.make("CliffWalking-v1"), numpy.zeros((48, 4))
for _ in range(20):
    state, ended = env.reset(seed=0)[0], False
    while not ended:
        action = q[state].argmax()
        after, reward, ended, _, _ = env.step(action)
        q[state, action] += 0.5 * (reward + 0.9 * q[after].max() - q[state, action])
        state = after
"""


class Install:
    def __init__(self, folder):
        self.folder = folder
        self.variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self.bin = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)

    def start(self, program, *arguments, **variables):
        options = {"cwd": self.folder, "env": self.variables | variables, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen([self.bin / program, *arguments], **options)

    def run(self, program, *arguments, **variables):
        with self.start(program, *arguments, **variables) as process:
            output = process.stdout.read()
        assert process.returncode == 0, output
        return output

    def files(self):
        return {path: path.stat().st_mtime_ns for path in (self.folder / "env").rglob("*")}


@pytest.fixture(scope="module", params=["wheel", "git URL"])
def install(request, tmp_path_factory):
    """A wheel of these files, or the last commit by its git URL."""
    folder = tmp_path_factory.mktemp("install")
    install, source = Install(folder), f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        install.run("pip", "wheel", "--quiet", "--no-deps", ROOT)
        (source,) = folder.glob("*.whl")
    install.run("pip", "install", "--quiet", source)
    installed = install.files()
    yield install
    assert install.files() == installed, "Something was written into the install, which may be read-only."


def test_it_names_its_version_and_ships_its_types(install):
    assert install.run("tabrl", "--version").startswith("tabrl 0.")
    assert list(install.folder.glob("env/**/tabrl/py.typed"))


def test_a_shell_can_complete_commands(install):
    asked = {"_TABRL_COMPLETE": "complete_bash", "COMP_WORDS": "tabrl comp", "COMP_CWORD": "1"}
    assert install.run("tabrl", **asked).split() == ["compare"]


def test_it_trains_and_plots_with_nowhere_to_cache(install):
    (install.folder / "file").touch()
    nowhere = str(install.folder / "file" / "cache")
    command = ["tabrl", "compare", "cliff", "q-learning", "sarsa", "--plot", "cliff.png"]
    assert "100/100" in install.run(*command, TABRL_CACHE_DIR=nowhere)
    assert (install.folder / "cliff.png").read_bytes().startswith(b"\x89PNG")


def test_it_checks_a_program(install):
    (install.folder / "mine.py").write_text(PROGRAM)
    assert json.loads(install.run("tabrl", "check", "mine.py", "--json"))["rule"] == "q-learning"


def test_it_writes_pages(install):
    install.run("tabrl", "sweep", "cliff", "sarsa", "--alpha", "0.1,0.5", "--runs", "10", "--out", "sweep")
    install.run("tabrl", "book", "4.1", "--out", "book")
    assert len(list(install.folder.glob("[sb]*/*.html"))) == 2


def test_it_serves_the_lab(install):
    with install.start("tabrl", "lab", "--port", "0", "--no-browser") as lab:
        try:
            address = next(word for word in lab.stdout.readline().split() if word.startswith("http://127.0.0.1"))
            with build_opener(ProxyHandler({})).open(address, timeout=180) as page:
                assert b"q-learning" in page.read()
        finally:
            lab.terminate()
