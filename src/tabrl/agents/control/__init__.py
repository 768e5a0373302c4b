"""Algorithms that learn a policy. Each file here is found by itself."""
