"""Algorithms that learn the state values of a given policy. Each file here is found by itself."""
