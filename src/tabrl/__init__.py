"""tabrl: a workbench for tabular reinforcement learning.

Names load on first use, so that importing the package (and `tabrl --help`) does not wait for Numba.
"""

import lazy_loader

from tabrl import _gymnasium_hook

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_gymnasium_hook.install()
