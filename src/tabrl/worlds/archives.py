"""Named arrays in an .npz file, which can never hold code."""

import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tabrl.errors import InputError
from tabrl.files import PathLike
from tabrl.worlds.reading import unreadable

MAX_UNPACKED_BYTES = 8_000_000_000  # above the largest model allowed


def write_arrays(file: BinaryIO, arrays: Mapping[str, NDArray[Any]]) -> None:
    # The lightest compression is several times quicker than NumPy's, and nearly as small.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_arrays(path: PathLike, what: str, most_bytes: int = MAX_UNPACKED_BYTES) -> dict[str, NDArray[Any]]:
    """`what` is what the file should be, such as "a saved world"."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= most_bytes:
            with np.load(path, allow_pickle=False) as file:
                return dict(file)
    except OSError as error:
        raise unreadable(path, error) from error
    except (ValueError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} is damaged, or is not {what} ({error}). Save it again.") from error
    raise InputError(f"{path} unpacks to {size / 1e9:,.1f} GB, and there is room for {most_bytes / 1e9:,.1f} GB.")
