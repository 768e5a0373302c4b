"""Sweeps, the cluster, and the textbook's figures. Names load on first use."""

lazy from tabrl.experiments.api import sweep
lazy from tabrl.experiments.result import Sweep

__all__ = ["Sweep", "sweep"]
