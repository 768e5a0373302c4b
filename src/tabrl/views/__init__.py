"""Pictures of worlds and of what was learned in them.

`picture` describes a grid once, `scene` turns that into a few kinds of shape, and the painters only paint.
Names load on first use, so that a report in the terminal never waits for Matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
