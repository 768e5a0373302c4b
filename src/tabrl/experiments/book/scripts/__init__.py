"""One script for each figure. Each file here is found by itself."""
