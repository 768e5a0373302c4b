"""Gymnasium, in both directions. It is slow to import, so only `blackbox` and `axes` load with tabrl.worlds."""
