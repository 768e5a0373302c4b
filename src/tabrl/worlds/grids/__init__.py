"""Grid worlds: their description, its text forms, and the one builder that makes models of them."""

from tabrl.worlds.grids.builder import build
from tabrl.worlds.grids.description import EIGHT_MOVES, FOUR_MOVES, Grid, Tile
from tabrl.worlds.grids.maps import with_map
from tabrl.worlds.grids.toml import from_toml, to_toml

__all__ = ["EIGHT_MOVES", "FOUR_MOVES", "Grid", "Tile", "build", "from_toml", "to_toml", "with_map"]
