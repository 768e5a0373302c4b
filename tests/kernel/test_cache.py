import os
import subprocess
import sys

import pytest

PROGRAM = """
from tabrl.kernel import kernel
from helper import amount

@kernel
def total(x):
    return x + amount()

print(total(1), sum(total.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    def run(amount, cache=tmp_path / "cache"):
        (tmp_path / "helper.py").write_text(f"from tabrl.kernel import inline\n@inline\ndef amount(): return {amount}")
        (tmp_path / "program.py").write_text(PROGRAM)
        command, environment = [sys.executable, "-B", tmp_path / "program.py"], {"TABRL_CACHE_DIR": str(cache)}
        value, hits = subprocess.check_output(command, env=os.environ | environment, text=True).split()
        return int(value), bool(int(hits))

    return run


def test_is_used_until_another_file_is_edited_or_it_is_damaged(run, tmp_path):
    assert [run(1), run(1), run(2)] == [(2, False), (2, True), (3, False)]
    for entry in (tmp_path / "cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:100])
    assert run(2) == (3, False)


def test_compiles_without_a_folder(run, tmp_path):
    assert run(1, cache=tmp_path / "program.py" / "cache") == (2, False)
