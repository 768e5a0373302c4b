"""Result files: one .npz, with no pickle.

Format 2: `header` is UTF-8 JSON, with the format's number and each result's label, settings and times of change.
The arrays of result i are under "i/": its worlds, the tables that it was given, and its runs (see runs.py).
Rows of different lengths are stored end to end, beside their sizes.
Format 1 differs only in having no `wording` for a user's rule.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import psutil

from tabrl import worlds
from tabrl.errors import InputError
from tabrl.files import PathLike, replacing
from tabrl.training.comparison import Comparison
from tabrl.training.result import Result
from tabrl.training.runs import Runs, check_runs
from tabrl.training.settings import Settings, check_saved
from tabrl.training.setup import About, Setup, checked_changes
from tabrl.worlds.archives import read_arrays, write_arrays

FORMAT = 2


def save(results: Sequence[Result], path: PathLike) -> None:
    header = {"tabrl_result": FORMAT, "results": [_describe(result) for result in results]}
    arrays = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    for i, result in enumerate(results):
        groups = {f"world{k}": worlds.to_arrays(world) for k, world in enumerate(result.setup.worlds)}
        groups |= {"tables": dict(result.setup.tables), "runs": _flattened(result.arrays)}
        arrays |= {f"{i}/{group}/{name}": array for group, held in groups.items() for name, array in held.items()}
    with replacing(path) as file:
        write_arrays(file, arrays)


def load(path: PathLike) -> Result | Comparison:
    """Read what `save` wrote: a result, or a comparison of several. Reading never runs code."""
    arrays = read_arrays(path, "a tabrl result", most_bytes=psutil.virtual_memory().available)
    try:
        header = json.loads(arrays["header"].tobytes())
        if header["tabrl_result"] > FORMAT:
            raise InputError("A newer tabrl wrote it. Upgrade tabrl.")
        results = [_rebuild(entry, _under(f"{i}/", arrays)) for i, entry in enumerate(header["results"])]
        return Comparison(results) if len(results) > 1 else results[0]
    except InputError as error:
        raise InputError(f"Cannot open {path}. {error}") from error
    except (LookupError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or is not a tabrl result. Save it again with --save.") from error


def _describe(result: Result) -> dict[str, Any]:
    setup = result.setup
    return {
        "label": result.label,
        "settings": asdict(setup.settings),
        "about": asdict(setup.about),
        "changes": list(setup.changes),
    }


def _rebuild(entry: Mapping[str, Any], arrays: Mapping[str, Any]) -> Result:
    first, *later = (worlds.from_saved(_under(f"world{k}/", arrays)) for k in range(1 + len(entry["changes"])))
    changes = checked_changes(first, dict(zip(entry["changes"], later, strict=True)))
    settings = check_saved(Settings(**entry["settings"]))
    setup = Setup(first, settings, About(**entry["about"]), _under("tables/", arrays), changes)
    runs = _unflattened(_under("runs/", arrays))
    check_runs(setup, runs)
    return Result(setup, runs, str(entry["label"]))


def _under(prefix: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _flattened(runs: Runs) -> dict[str, Any]:
    flat = runs | {"curves": runs["curves"][:, : runs["status"]["episodes"].max()]}
    for name, array in runs.items():
        if array.dtype == object:
            rows = [np.zeros(0, np.uint8) if row is None else row for row in array.flat]
            flat[name] = np.concatenate(rows)
            flat[f"{name}/sizes"] = np.reshape([len(row) for row in rows], array.shape)
    return flat


def _unflattened(flat: dict[str, Any]) -> Runs:
    runs = {name: np.ascontiguousarray(array) for name, array in flat.items() if not name.endswith("/sizes")}
    for name in runs:
        if (sizes := flat.get(f"{name}/sizes")) is not None:
            runs[name], ends = np.empty(sizes.shape, object), sizes.cumsum().reshape(sizes.shape)
            for row in zip(*sizes.nonzero(), strict=True):
                runs[name][row] = flat[name][ends[row] - sizes[row] : ends[row]]
    return runs
