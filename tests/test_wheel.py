"""The package as users get it: built, installed in an empty environment, and run from elsewhere."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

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


@pytest.mark.slow
def test_the_wheel_works_alone(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, encoding="utf-8")

    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    builder = venv.EnvBuilder(with_pip=True)
    builder.create(tmp_path / "env")
    python = builder.ensure_directories(tmp_path / "env").env_exe
    run(python, "-m", "pip", "install", "--quiet", *tmp_path.glob("*.whl"))
    tabrl = Path(python).with_name("tabrl")
    (tmp_path / "mine.py").write_text(PROGRAM)

    assert run(tabrl, "--version").startswith("tabrl 0.")
    assert "100/100" in run(tabrl, "compare", "cliff", "q-learning", "sarsa", "--plot", "cliff.png")
    assert (tmp_path / "cliff.png").exists()
    assert '"rule": "q-learning"' in run(tabrl, "check", "mine.py", "--json")
    run(tabrl, "sweep", "cliff", "sarsa", "--alpha", "0.1,0.5", "--runs", "10", "--out", "sweep")
    run(tabrl, "book", "4.1", "--out", "book")
    assert len(list(tmp_path.glob("[sb]*/*.html"))) == 2
    assert list(tmp_path.glob("env/**/tabrl/py.typed"))
