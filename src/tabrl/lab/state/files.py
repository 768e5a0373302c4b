"""Files to and from the page, as bytes. The page never names a file on this computer."""

import base64
import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

lazy from matplotlib.figure import Figure

from tabrl import training, views, worlds
from tabrl.errors import InputError
from tabrl.lab.state import limits
from tabrl.model import MDP
from tabrl.training import Comparison, Result
from tabrl.worlds import Grid

WORLD_SUFFIXES = (".toml", ".txt", ".map")
RESULT_SUFFIX = ".npz"
WORLD_FILE = "world.toml"


def packed(grid: Grid) -> str:
    """A grid as a word for an address."""
    return base64.urlsafe_b64encode(zlib.compress(worlds.to_toml(grid).encode())).decode().rstrip("=")


def unpacked(word: str) -> Grid:
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(word + "=="), limits.MOST_WORLD_BYTES).decode()
        if unpacker.eof:
            return worlds.from_toml(text)
    except ValueError, zlib.error:
        pass
    raise InputError("The grid in this address is damaged or too large. Copy the whole address again.")


def read_world(name: str, content: bytes) -> Grid:
    suffix = PurePath(name).suffix.lower()
    if suffix not in WORLD_SUFFIXES:
        raise InputError(f"Cannot load {name}. Choose a grid ({', '.join(WORLD_SUFFIXES)}) or a result (.npz).")
    limits.check_limit(f"The bytes of {name}", len(content), limits.MOST_WORLD_BYTES)
    grid = _read(worlds.grid_of, name, f"world{suffix}", content)
    return replace(grid, name=name) if grid.name == f"world{suffix}" else grid


def read_result(name: str, content: bytes) -> Comparison:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile:
        raise InputError(f"{name} is damaged, or is not a tabrl result. Save it again with --save.") from None
    limits.check_limit(f"The unpacked bytes of {name}", size, limits.MOST_UNPACKED_BYTES)
    results = _read(training.load, name, "result.npz", content).results
    limits.check_limit(f"The agents in {name}", len(results), limits.MOST_AGENTS)
    for result in results:
        if not isinstance(result.world, MDP):
            raise InputError(f"{name} is from a world with no model, which the lab cannot grade. Use tabrl.load.")
        limits.check_world(result.world)
    return Comparison(results)


def written(name: str, write: Callable[[Path], object]) -> bytes:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return path.read_bytes()


def save_figure(subject: Result | Comparison | views.Picture, path: Path) -> None:
    figure = Figure()
    if isinstance(subject, views.Picture):
        figure.set_size_inches(10, 6)
        views.draw(subject, figure.add_axes((0, 0, 1, 1)))
    else:
        subject.plot(figure)
    views.save_figure(figure, path)


def _read[Read](read: Callable[[Path], Read], name: str, own_name: str, content: bytes) -> Read:
    """Read under a name of our own, and report under the user's."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, own_name)).write_bytes(content)
        try:
            return read(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), own_name).replace(own_name, name)) from None
