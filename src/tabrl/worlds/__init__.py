"""Every way to get a world: the catalogue, maps, model files, and Gymnasium in both directions."""

from tabrl.worlds.grids import Grid, Tile, from_toml, to_toml
from tabrl.worlds.gym.blackbox import BlackBox, World
from tabrl.worlds.loading import grid_of, model_of, to_env, world
from tabrl.worlds.registry import catalogue, register
from tabrl.worlds.saved import from_saved, to_arrays
from tabrl.worlds.writing import save_world

__all__ = [
    "BlackBox",
    "Grid",
    "Tile",
    "World",
    "catalogue",
    "from_saved",
    "from_toml",
    "grid_of",
    "model_of",
    "register",
    "save_world",
    "to_arrays",
    "to_env",
    "to_toml",
    "world",
]
