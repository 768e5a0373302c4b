"""The one model that every world becomes."""

from tabrl.model.layout import Cell, Layout
from tabrl.model.mdp import MDP

__all__ = ["MDP", "Cell", "Layout"]
