"""Every way to get a world: the catalogue, maps, model files, and Gymnasium in both directions."""

from tabrl.worlds.grids import Grid, Tile
from tabrl.worlds.loading import model_of, world
from tabrl.worlds.registry import catalogue, register
from tabrl.worlds.saved import from_saved, to_arrays

__all__ = ["Grid", "Tile", "catalogue", "from_saved", "model_of", "register", "to_arrays", "world"]
