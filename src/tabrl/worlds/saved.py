"""A world as named arrays, for keeping inside an .npz file without pickle."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabrl.errors import InputError
from tabrl.model import MDP, Layout
from tabrl.model.validation import ARRAY_TYPES

VERSION = 1
DETAILS = ("n_actions", "name", "gamma", "time_limit", "state_names", "action_names", "state_shape", "notes")

Arrays = dict[str, NDArray[Any]]


def to_arrays(world: MDP) -> Arrays:
    header = {name: getattr(world, name) for name in DETAILS}
    arrays = {name: array for name in ARRAY_TYPES if (array := getattr(world, name)) is not None}
    if layout := world.layout:
        header["layout"] = {"moves": layout.moves, "labels": list(layout.labels.items()), "wind": layout.wind}
        arrays["cells"] = layout.cells
    return {"header": np.frombuffer(json.dumps({"version": VERSION, **header}).encode(), np.uint8), **arrays}


def from_saved(arrays: Mapping[str, NDArray[Any]]) -> MDP:
    """The world that `to_arrays` stored, checked afresh."""
    try:
        header = json.loads(arrays["header"].tobytes())
        if header["version"] > VERSION:
            raise InputError("This world was saved by a later tabrl. Upgrade tabrl to open it.")
        return _model(header, arrays)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"The saved world is damaged ({type(error).__name__}: {error}). Save it again.") from error


def _model(header: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> MDP:
    fields = {name: header[name] for name in DETAILS} | {name: arrays[name] for name in ARRAY_TYPES if name in arrays}
    if layout := header.get("layout"):
        fields["layout"] = Layout(arrays["cells"], layout["moves"], dict(layout["labels"]), layout["wind"])
    return MDP(**fields)
