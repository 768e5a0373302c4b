"""Sutton & Barto's tabular figures, drawn afresh and checked. Each is a file in scripts/."""

from tabrl.experiments.book.contents import Script, find_scripts
from tabrl.experiments.book.drawing import Book, Plate, draw_book
from tabrl.experiments.book.page import Page, Sample

__all__ = ["Book", "Page", "Plate", "Sample", "Script", "draw_book", "find_scripts"]
