"""Why it is not learning: `doctor` for a run or a table, `check` for a program.

Names load on first use, so that a checked program's process does not wait for Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
