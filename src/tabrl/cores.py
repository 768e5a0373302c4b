"""How many threads to use by default."""

import os


def available_cores() -> int:
    """Those that this process may run on, which on a shared machine can be far fewer than it has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
