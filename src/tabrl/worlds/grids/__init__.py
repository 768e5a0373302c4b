"""Grid worlds: their description, and the one builder that makes models of them."""

from tabrl.worlds.grids.builder import build
from tabrl.worlds.grids.description import Grid, Tile

__all__ = ["Grid", "Tile", "build"]
