import os
import stat
import sys

import pytest

from tabrl import InputError
from tabrl.files import check_writable, replacing

posix = pytest.mark.skipif(sys.platform == "win32", reason="modes, pipes and long names work otherwise there")


def test_a_failure_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "kept").write_bytes(b"old")
    check_writable(path)
    with pytest.raises(ZeroDivisionError), replacing(path) as file:
        file.write(bytes(1 // 0))
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


@posix
def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "marks.csv").touch(0o600)
    with replacing(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o600)


@posix
def test_only_ordinary_files_are_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"), replacing(path):
        pass
    assert path.is_fifo()


@pytest.mark.parametrize(
    ("name", "reason"), [("", "a folder"), ("no/a", "no folder"), pytest.param("a" * 300, "too long", marks=posix)]
)
def test_hopeless_places(tmp_path, name, reason):
    with pytest.raises(InputError, match=reason):
        check_writable(tmp_path / name)
