"""The built-in worlds, one file for each family. Every file here is loaded into the catalogue."""
