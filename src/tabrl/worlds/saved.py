"""A world as named arrays, for keeping inside an .npz file without pickle."""

import ast
import json
from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabrl.errors import InputError
from tabrl.model import MDP, Layout
from tabrl.model.source import Source
from tabrl.model.validation import ARRAY_TYPES
from tabrl.worlds.gym.axes import Axis
from tabrl.worlds.gym.blackbox import BlackBox, World

VERSION = 1
COMMON = ("n_actions", "name", "gamma", "time_limit", "action_names", "notes")
MODEL_DETAILS = (*COMMON, "state_names", "state_shape", "axis_names", "look_alikes")
BOX_DETAILS = (*COMMON, "action_offset", "why_no_model")

type Arrays = dict[str, NDArray[Any]]


def to_arrays(world: World) -> Arrays:
    header, arrays = (_box_header(world), {}) if isinstance(world, BlackBox) else _model_parts(world)
    header["source"] = world.source.written() if world.source else None
    return {"header": np.frombuffer(json.dumps({"version": VERSION, **header}).encode(), np.uint8), **arrays}


def from_saved(arrays: Mapping[str, NDArray[Any]]) -> World:
    """The world that `to_arrays` stored, checked afresh. Nothing that the file names is imported or run."""
    try:
        header = json.loads(arrays["header"].tobytes())
        if header["version"] > VERSION:
            raise InputError("This world was saved by a later tabrl. Upgrade tabrl to open it.")
        world = _box(header) if "axes" in header else _model(header, arrays)
        return world.with_details(source=Source.read(header.get("source")))
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, SyntaxError, RecursionError) as error:
        raise InputError(f"The saved world is damaged ({type(error).__name__}: {error}). Save it again.") from error


def _model_parts(world: MDP) -> tuple[dict[str, Any], Arrays]:
    header = {name: getattr(world, name) for name in MODEL_DETAILS}
    arrays = {name: array for name in ARRAY_TYPES if (array := getattr(world, name)) is not None}
    if layout := world.layout:
        header["layout"] = {"moves": layout.moves, "labels": list(layout.labels.items()), "wind": layout.wind}
        arrays["cells"] = layout.cells
    return header, arrays


def _model(header: dict[str, Any], arrays: Mapping[str, NDArray[Any]]) -> MDP:
    fields: dict[str, Any] = {name: header[name] for name in MODEL_DETAILS}
    fields |= {name: arrays[name] for name in ARRAY_TYPES if name in arrays}
    if layout := header.get("layout"):
        fields["layout"] = Layout(arrays["cells"], layout["moves"], dict(layout["labels"]), layout["wind"])
    return MDP(**fields)


def _box_header(world: BlackBox) -> dict[str, Any]:
    recipe = repr(world.recipe)  # not JSON, which would turn tuples into lists
    try:
        ast.literal_eval(recipe)
    except ValueError, SyntaxError:
        recipe = "None"  # its options are not plain values
    details = {name: getattr(world, name) for name in BOX_DETAILS}
    return {**details, "axes": [astuple(axis) for axis in world.axes], "recipe": recipe}


def _box(header: dict[str, Any]) -> BlackBox:
    recipe = ast.literal_eval(header["recipe"])
    return BlackBox(
        **{name: header[name] for name in BOX_DETAILS},
        axes=tuple(Axis(*axis) for axis in header["axes"]),
        recipe=None if recipe is None else (str(recipe[0]), dict(recipe[1])),
    )
